package toolchain

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
)

func TestMergedDataFillsTheSameMemory(t *testing.T) {
	const head = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01" // with one page of memory
	const early, late = "\x00\x41\x02\x0b\x02ab", "\x00\x41\xc0\x00\x0b\x01c"
	memoryOf := func(module []byte) []byte {
		runtime := wazero.NewRuntime(t.Context())
		t.Cleanup(func() { assert.NoError(t, runtime.Close(t.Context())) })
		instance, err := runtime.Instantiate(t.Context(), module)
		require.NoError(t, err)
		memory, _ := instance.Memory().Read(0, 100)
		return memory
	}
	module := []byte(head + "\x0b\x0f\x02" + late + early)
	merged, err := mergeData(module)
	require.NoError(t, err)
	assert.Equal(t, memoryOf(module), memoryOf(merged))
	assert.EqualValues(t, 1, merged[len(head)+2], "one segment")
}
