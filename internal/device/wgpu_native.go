//go:build !js && cgo

package device

// This file calls wgpu's C interface where version 0.23.0 of the binding falls short:
//
//   - It catches only validation errors. wgpu reports some lacks of memory otherwise, and those end the process.
//   - Its MapAsync leaves C with a pointer into Go's heap, which the collector may reuse before a
//     slow run ends.
//   - Its CreateInstance passes on fields that it never sets. So it aborts at random once other C code, such as
//     libheif, has used the heap.
//
// Delete the file once a later version mends all three.

/*
#include <stdint.h>
#include <stdlib.h>

extern void *wgpuCreateInstance(const void *descriptor);
extern void wgpuDevicePushErrorScope(void *device, uint32_t filter);
extern void wgpuDevicePopErrorScope(void *device, void (*callback)(uint32_t, const char *, void *), void *userdata);
extern void wgpuBufferMapAsync(void *buffer, uint32_t mode, size_t offset, size_t size,
	void (*callback)(uint32_t, void *), void *userdata);

enum { FILTER_OUT_OF_MEMORY = 1, MAP_READ = 1, INSTANCE_EXTRAS = 0x00030006 };
enum { MAPPED = 0, PENDING = -1, ABANDONED = -2 };

static void *new_instance(uint32_t backends) {
	struct {
		struct { void *next; uint32_t type; } chain;
		uint32_t backends, flags, dx12_compiler, gles3_minor_version;
		const char *dxil_path, *dxc_path;
	} extras = { .chain.type = INSTANCE_EXTRAS, .backends = backends };
	struct { void *next; } descriptor = { &extras };
	return wgpuCreateInstance(&descriptor);
}

static void on_popped(uint32_t type, const char *message, void *failed) { *(int *)failed = type != 0; }
static void push_scope(void *device) { wgpuDevicePushErrorScope(device, FILTER_OUT_OF_MEMORY); }
static int pop_scope(void *device) {
	int failed = 0;
	wgpuDevicePopErrorScope(device, on_popped, &failed);
	return failed;
}

// Whichever comes last frees the status: this callback, or abandon.
static void on_mapped(uint32_t result, void *status) {
	if (*(int *)status == ABANDONED) free(status); else *(int *)status = result;
}
static void abandon(int *status) {
	if (*status == PENDING) *status = ABANDONED; else free(status);
}
static int *start_mapping(void *buffer, size_t size) {
	int *status = malloc(sizeof(int));
	*status = PENDING;
	wgpuBufferMapAsync(buffer, MAP_READ, 0, size, on_mapped, status);
	return status;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// The binding's wrappers have no accessors. These are their fields.
type (
	instanceFields struct{ instance unsafe.Pointer }
	deviceFields   struct{ device unsafe.Pointer }
	bufferFields   struct{ _, buffer unsafe.Pointer }
)

func newInstance(backends wgpu.InstanceBackend) *wgpu.Instance {
	return (*wgpu.Instance)(unsafe.Pointer(&instanceFields{C.new_instance(C.uint32_t(backends))}))
}

func catchOutOfMemory(device *wgpu.Device, calls func() error) error {
	handle := (*deviceFields)(unsafe.Pointer(device)).device
	C.push_scope(handle)
	err := calls()
	if C.pop_scope(handle) != 0 {
		return failure(errors.New("out of memory"))
	}
	return err
}

// A gpuMapping is a staging buffer on its way to the host. Its status changes only inside calls to the device.
type gpuMapping struct {
	gpuBuffer
	status *C.int
}

func (*gpuDriver) startMapping(staging buffer, bytes int) mapping {
	b := staging.(gpuBuffer)
	return &gpuMapping{b, C.start_mapping((*bufferFields)(unsafe.Pointer(b.Buffer)).buffer, C.size_t(bytes))}
}

func (m *gpuMapping) done() (bool, error) {
	switch *m.status {
	case C.PENDING:
		return false, nil
	case C.MAPPED:
		return true, nil
	default:
		return true, failure(fmt.Errorf("reading a result: %v", wgpu.BufferMapAsyncStatus(*m.status)))
	}
}

func (m *gpuMapping) release() {
	C.abandon(m.status)
	m.Release()
}
