package device

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALostDeviceIsReportedAndReplaced(t *testing.T) {
	for _, when := range []string{"before a run", "during a run", "after a run, before its reading"} {
		t.Run(when, func(t *testing.T) {
			cache := newCache(t, testDevice(t))
			program, err := cache.Load(t.Context(), doubling(t, cache))
			require.NoError(t, err)
			defer program.Close()

			reading := program.Start(Request{Read: []int{0}})
			if when == "after a run, before its reading" {
				_, err := program.Start(Request{Read: []int{0}}).Wait(t.Context())
				require.NoError(t, err)
			}
			cache.device.driver.(*gpuDriver).device.Call("destroy")
			if when == "before a run" {
				reading = program.Start(Request{Read: []int{0}})
			}
			_, err = reading.Wait(t.Context())
			require.ErrorIs(t, err, ErrLost)
			requireWorks(t, newCache(t, testDevice(t)))
		})
	}
}
