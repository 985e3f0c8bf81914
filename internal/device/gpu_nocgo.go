//go:build !js && !cgo

package device

import (
	"context"
	"fmt"
)

func openGPU(context.Context) (*Device, error) {
	return nil, fmt.Errorf("%w: this program was built without cgo, and so runs only on the CPU", ErrNoAdapter)
}
