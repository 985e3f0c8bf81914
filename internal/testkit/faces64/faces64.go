// Package faces64 is a small trained model for tests and benchmarks. PyTorch's values are on record
// for it, down to each sampler's steps.
package faces64

import "embed"

// Folder is the model folder, with its test case.
//
//go:embed model.json model.onnx test_data_set_0
var Folder embed.FS
