package tds

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Distribution makes up examples. Its methods return changed copies, so a
// test distribution is a training distribution with one thing altered.
type Distribution struct {
	// D is the number of inputs.
	D int
	// X fills x, which holds D zeros, with one random row.
	X func(rng *rand.Rand, x []float64)
	// Y returns a random label for x. It is nil without labels.
	Y func(rng *rand.Rand, x []float64) float64
	// Moment returns the exact mean of x₁^powers[0]·x₂^powers[1]⋯, or is nil.
	Moment func(powers []int) float64
}

// Gaussian returns the standard normal distribution on d inputs.
func Gaussian(d int) Distribution {
	return independent(d, (*rand.Rand).NormFloat64, oddProduct)
}

// Cube returns the uniform distribution on [−1, 1]^d.
func Cube(d int) Distribution {
	return independent(d, symmetric, func(power int) float64 { return 1 / float64(power+1) })
}

// Ball returns the uniform distribution on the unit ball in d dimensions.
func Ball(d int) Distribution {
	normal := Gaussian(d)
	return Distribution{
		D: d,
		X: func(rng *rand.Rand, x []float64) {
			normal.X(rng, x)
			floats.Scale(math.Pow(rng.Float64(), 1/float64(d))/floats.Norm(x, 2), x)
		},
		// A Gaussian has the same directions, so only the radius's moment differs.
		Moment: func(powers []int) float64 {
			moment := normal.Moment(powers)
			for k := 2; k <= total(powers); k += 2 {
				moment /= float64(d + k)
			}
			return moment
		},
	}
}

// independent repeats one symmetric column, given its even moments.
func independent(d int, draw func(*rand.Rand) float64, even func(power int) float64) Distribution {
	return Distribution{
		D: d,
		X: func(rng *rand.Rand, x []float64) {
			for j := range x {
				x[j] = draw(rng)
			}
		},
		Moment: func(powers []int) float64 {
			moment := 1.0
			for _, power := range powers {
				if power%2 == 1 {
					return 0
				}
				moment *= even(power)
			}
			return moment
		},
	}
}

func symmetric(rng *rand.Rand) float64 { return 2*rng.Float64() - 1 }

// oddProduct returns 1·3·5⋯(n−1).
func oddProduct(n int) float64 {
	all := 1.0
	for k := 3; k < n; k += 2 {
		all *= float64(k)
	}
	return all
}

func total(powers []int) (degree int) {
	for _, power := range powers {
		degree += power
	}
	return degree
}

// Inputs returns D.
func (d Distribution) Inputs() int { return d.D }

// Moments returns Moment.
func (d Distribution) Moments() func(powers []int) float64 { return d.Moment }

// Draw returns n independent examples.
func (d Distribution) Draw(n int, seed uint64) (Sample, error) {
	if err := cmp.Or(
		atLeast("the number of rows", n, 1),
		atLeast("Distribution.D", d.D, 1),
		require(d.X != nil, "Distribution.X", nil, "a function that fills a row"),
		within(Number(float64(n)*float64(d.D)), MaxCells, "numbers in one sample", "draw fewer rows"),
	); err != nil {
		return Sample{}, err
	}
	// Labels have their own stream, so that adding them leaves the rows alone.
	inputs, labels := rand.New(rand.NewPCG(seed, 2)), rand.New(rand.NewPCG(seed, 3))
	s := Sample{X: mat.NewDense(n, d.D, nil)}
	if d.Y != nil {
		s.Y = make([]float64, n)
	}
	for i := range n {
		d.X(inputs, s.X.RawRowView(i))
		if d.Y != nil {
			s.Y[i] = d.Y(labels, s.X.RawRowView(i))
		}
	}
	return s, nil
}

// Labelled labels each row with f(x) plus noise of standard deviation sigma.
// The noise is uniform, so labels stay within √3·sigma of f.
func (d Distribution) Labelled(f func(x []float64) float64, sigma float64) Distribution {
	d.Y = func(rng *rand.Rand, x []float64) float64 { return f(x) + math.Sqrt(3)*sigma*symmetric(rng) }
	return d
}

// Changed edits each row in place before it is labelled, so y given x stays the
// same. The exact moments are no longer known.
func (d Distribution) Changed(edit func(rng *rand.Rand, x []float64)) Distribution {
	if draw := d.X; draw != nil {
		d.X = func(rng *rand.Rand, x []float64) {
			draw(rng, x)
			edit(rng, x)
		}
	}
	d.Moment = nil
	return d
}

// Scaled multiplies every input by a factor. It keeps exact moments.
func (d Distribution) Scaled(factor float64) Distribution {
	scaled := d.Changed(func(_ *rand.Rand, x []float64) { floats.Scale(factor, x) })
	if d.Moment != nil {
		scaled.Moment = func(powers []int) float64 {
			return d.Moment(powers) * math.Pow(factor, float64(total(powers)))
		}
	}
	return scaled
}

// Moved adds an offset to each row. A short offset is padded with zeros, and a
// long one cut.
func (d Distribution) Moved(offset ...float64) Distribution {
	padded := d.row(offset)
	return d.Changed(func(_ *rand.Rand, x []float64) { floats.Add(x, padded) })
}

// Spiked replaces each row, with the given probability, by one fixed point,
// which is padded or cut as in [Distribution.Moved].
func (d Distribution) Spiked(probability float64, point ...float64) Distribution {
	padded := d.row(point)
	return d.Changed(func(rng *rand.Rand, x []float64) {
		if rng.Float64() < probability {
			copy(x, padded)
		}
	})
}

func (d Distribution) row(values []float64) []float64 {
	row := make([]float64, max(d.D, 0))
	copy(row, values)
	return row
}
