// An example cannot capture its output in a browser.
//go:build !js

package fmps_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/graph"
)

// A new condition is an expression. This one asks for blue hair: the mean colour of a patch above
// the forehead should be near a given one. Its gradient is derived, and compiled into the step.
func ExampleDistance() {
	model, err := fmps.Load(models.Folder(models.Faces))
	if err != nil {
		log.Panic(err)
	}
	defer model.Close()

	blue := graph.Const([]float64{-0.2, 0.1, 0.4}, 3, 1, 1) // red, green and blue, from -1 to 1
	blueHair := fmps.Distance(func(clean graph.Value) graph.Value {
		patch := clean.Slice(2, 24, 12).Slice(3, 48, 32) // rows 24 to 35, columns 48 to 79
		return patch.Mean(2, 3).Sub(blue).Norm()
	})

	samples, err := model.Sample(context.Background(), fmps.Options{Conditions: []fmps.Condition{blueHair}, Seed: 1})
	if err != nil {
		log.Panic(err)
	}
	hair := samples[0].Picture().NRGBAAt(64, 28)
	fmt.Println("more blue than red:", hair.B > hair.R)
	// Output: more blue than red: true
}
