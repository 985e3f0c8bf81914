package fmps

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

// A Gaussian prior has its velocity and its posterior in closed form. So it shows up mixed ranges,
// signs and time directions, which a picture can hide.
const (
	priorSide = 8
	priorSize = priorSide * priorSide
	priorMean = 0.2
)

func priorCovariance() *mat.SymDense {
	covariance := mat.NewSymDense(priorSize, nil)
	for i := range priorSize {
		for j := range priorSize {
			d := math.Hypot(float64(i/priorSide-j/priorSide), float64(i%priorSide-j%priorSide))
			covariance.SetSym(i, j, 0.25*math.Exp(-d*d/8))
		}
		covariance.SetSym(i, i, 0.25+0.0025)
	}
	return covariance
}

func modelOf(t *testing.T, shape []int, velocity func(x, t graph.Value) graph.Value) *Model {
	t.Helper()
	config := Config{Name: "test", Shape: shape, Range: []float64{-1, 1}, Prediction: "velocity", Time: Times{Noise: 1}}
	network := func(x, t graph.Value, _ ...graph.Value) graph.Value { return velocity(x, t) }
	m := &Model{&model.Model{Config: config, Denoiser: network, Batches: true}}
	t.Cleanup(m.Close)
	return m
}

func priorEigensystem(t *testing.T) (basis, variance graph.Value) {
	t.Helper()
	var eigen mat.EigenSym
	require.True(t, eigen.Factorize(priorCovariance(), true))
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return graph.Const(vectors.RawMatrix().Data, priorSize, priorSize), graph.Const(eigen.Values(nil), priorSize)
}

// Along an eigenvector of variance λ, v = (t - (1-t)λ)/((1-t)²λ + t²) (x - (1-t)μ) - μ.
func gaussianModel(t *testing.T) *Model {
	t.Helper()
	basis, variance := priorEigensystem(t)
	return modelOf(t, []int{1, priorSide, priorSide}, func(x, t graph.Value) graph.Value {
		a := t.Complement()
		gain := t.Sub(a.Mul(variance)).Div(a.Square().Mul(variance).Add(t.Square()))
		centred := x.Reshape(-1, priorSize).Sub(a.Scale(priorMean))
		return centred.MatMul(basis).Mul(gain).MatMul(basis.Transpose(1, 0)).Shift(-priorMean).Reshape(x.Shape()...)
	})
}

func moments(samples []Sample) (means, variances []float64) {
	for i := range samples[0].Raw().Values {
		var column []float64
		for _, s := range samples {
			column = append(column, float64(s.Raw().Values[i]))
		}
		mean, variance := stat.MeanVariance(column, nil)
		means, variances = append(means, mean), append(variances, variance)
	}
	return means, variances
}

func TestPlainSamplesHaveTheGaussianPriorsMoments(t *testing.T) {
	samples, err := gaussianModel(t).Sample(t.Context(), Options{Steps: new(100), Count: new(4096)})
	require.NoError(t, err)
	require.Len(t, samples, 4096)
	means, variances := moments(samples)
	assert.InDeltaSlice(t, slices.Repeat([]float64{priorMean}, priorSize), means, 0.04)
	assert.InEpsilon(t, 0.2525, stat.Mean(variances, nil), 0.07)
}

func TestGuidedSamplesLandOnTheGaussianPosterior(t *testing.T) {
	const sigma = 0.05
	mask, covariance := pictures.CentreHole(priorSide), priorCovariance()
	a := mat.NewDense(priorSize, priorSize, nil)
	for i, level := range mask.Pix {
		a.Set(i, i, 1-float64(level)/255)
	}
	// The posterior mean is μ + C Aᵀ (A C Aᵀ + σ² I)⁻¹ (y - A μ).
	var inner, gain mat.Dense
	inner.Product(a, covariance, a.T())
	inner.Add(&inner, mat.NewDiagDense(priorSize, slices.Repeat([]float64{sigma * sigma}, priorSize)))
	require.NoError(t, inner.Inverse(&inner))
	gain.Product(covariance, a.T(), &inner)
	var cholesky mat.Cholesky
	require.True(t, cholesky.Factorize(covariance))
	var root mat.TriDense
	cholesky.LTo(&root)

	m := gaussianModel(t)
	for method, bound := range map[string]float64{"fmps": 0.15, "fmps-gradient": 0.2, "fmps-free": 0.35} {
		t.Run(method, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var errors []float64
			for seed := range uint64(20) {
				var centred, shift mat.VecDense
				white := make([]float64, priorSize)
				for i := range white {
					white[i] = random.NormFloat64()
				}
				centred.MulVec(&root, mat.NewVecDense(priorSize, white))
				y := make([]float64, priorSize)
				for i := range y {
					centred.SetVec(i, centred.AtVec(i)+sigma*random.NormFloat64())
					y[i] = priorMean + centred.AtVec(i)
				}
				shift.MulVec(&gain, &centred)

				measured := &Array{Shape: [3]int{1, priorSide, priorSide}, Values: interp.Convert[float32](y)}
				samples, err := m.Sample(t.Context(), Options{
					Conditions: []Condition{Inpaint(measured, mask)}, Method: method,
					Strength: new(3.0), Count: new(256), Noise: new(sigma / 2), Seed: seed,
				})
				require.NoError(t, err)
				means, _ := moments(samples)
				for i := range means {
					means[i] -= priorMean + shift.AtVec(i)
				}
				errors = append(errors, mat.NewVecDense(priorSize, means).Norm(2)/shift.Norm(2))
			}
			slices.Sort(errors)
			median := (errors[9] + errors[10]) / 2
			t.Logf("median error %.3f", median)
			assert.Less(t, median, bound)
		})
	}
}
