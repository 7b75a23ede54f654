package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// Limits on a construction, which then takes seconds.
const (
	maxPoints      = 2048
	maxConstructed = 1 << 22 // numbers in its points, or in its weights
)

// forPoints settles a class that is to shatter some points.
func (c Class) forPoints(points int) (Class, error) {
	c, err := c.settled()
	if err != nil {
		return c, err
	}
	if points < 1 || points > maxPoints {
		return c, fmt.Errorf("the number of points is %d; it must be from 1 to %d", points, maxPoints)
	}
	if cells := float64(c.Inputs) * float64(max(points, c.Width)); cells > maxConstructed {
		return c, fmt.Errorf("the construction would hold %.3g numbers, and the limit is %d; take fewer inputs, units or points", cells, maxConstructed)
	}
	return c, nil
}

// onFreeInputs runs a construction on the inputs that are not constant, and then
// gives its points the constants, and its networks no weight on them.
func (c Class) onFreeInputs(points int, construct func(free Class) (*Shattering, error)) (*Shattering, error) {
	c, err := c.forPoints(points)
	if err != nil {
		return nil, err
	}
	s, err := construct(c.free())
	if err != nil || c.Ones == 0 {
		return s, err
	}
	c.Activation = s.Class.Activation
	build := s.build
	s.Class, s.Points, s.build = c, withOnes(s.Points, c.Ones), func(labels []bool) (*Labelling, error) {
		l, err := build(labels)
		if err != nil {
			return nil, err
		}
		l.Network, err = nets.New(c.Activation, l.Network.Weights(0).Grow(0, c.Ones), l.Network.Weights(1))
		return l, err
	}
	return s, nil
}

func refusal(name, failed string) error {
	if failed == "" {
		return nil
	}
	return errors.New(name + " " + failed)
}

// ShatterTheorem1 shatters orthogonal points with the networks of Theorem 1:
//
//	u = (b/√n)·1,  W = (δ/b_x²)·V·diag(y)·Xᵀ
//
// A point labelled 1 gives half of the units +δ and half −δ, and the kink keeps
// the two from cancelling. The proof takes any V of signs with balanced columns
// and a small spectral norm, and finds one at random. Here its columns are Walsh
// functions, taken in turn, so for a leaky ReLU and a spectral limit
//
//	margin = α·b·B·b_x / (4·√⌈points/(n−1)⌉)
//
// exactly. It uses the largest power of two of units that the width allows.
func ShatterTheorem1(class Class, points int) (*Shattering, error) {
	return class.onFreeInputs(points, func(c Class) (*Shattering, error) { return c.shatterTheorem1(points) })
}

func (c Class) shatterTheorem1(points int) (*Shattering, error) {
	if err := refusal("Theorem 1", cmp.Or(c.failsTheorem1(), unless(c.Width >= 2, "a width of at least 2"),
		unless(points <= c.Inputs, "an input for each of its %d points, not %d", points, c.Inputs))); err != nil {
		return nil, err
	}
	units := 1 << (bits.Len(uint(c.Width)) - 1)
	n, repeats := float64(units), math.Ceil(float64(points)/float64(units-1))
	spectral, frobenius := c.limits()
	delta := c.Radius * min(spectral/math.Sqrt(n*repeats), frobenius/math.Sqrt(n*float64(points)))
	bend := func(delta float64) float64 { return (c.Activation.At(delta) + c.Activation.At(-delta)) / 2 }
	if delta > 1 && math.Abs(bend(1)) > math.Abs(bend(delta)) {
		delta = 1 // the kink is promised only this far
	}

	x, v := mat.NewDense(points, c.Inputs, nil), mat.NewDense(c.Width, points, nil)
	output := mat.NewDense(1, c.Width, nil)
	for i := range points {
		x.Set(i, i, c.Radius)
		for unit := range units {
			v.Set(unit, i, delta*float64(1-2*(bits.OnesCount(uint(unit&(1+i%(units-1))))%2)))
		}
	}
	floats.AddConst(math.Copysign(c.Output/math.Sqrt(n), bend(delta)), output.RawRowView(0)[:units])
	margin := c.Output * math.Sqrt(n) * math.Abs(bend(delta)) / 2
	return &Shattering{Theorem: "Theorem 1", Class: c, Points: x, Level: margin, Margin: margin, build: func(labels []bool) (*Labelling, error) {
		network, err := nets.New(c.Activation, spread(v, labels, x, c.Radius), output)
		return &Labelling{Network: network}, err
	}}, nil
}

// spread returns V·diag(y)·Xᵀ/b_x², with the points in the rows of x.
func spread(v *mat.Dense, labels []bool, x *mat.Dense, radius float64) *mat.Dense {
	w := mat.NewDense(dense.Len(v), dense.Width(x), nil)
	for unit := range dense.Len(v) {
		for i, weight := range v.RawRowView(unit) {
			if labels[i] && weight != 0 {
				linalg.Axpy(w.RawRowView(unit), weight/radius/radius, x.RawRowView(i))
			}
		}
	}
	return w
}

// ShatterTheorem3 shatters points of random signs, which may outnumber the inputs,
// with the networks of Theorem 3. They have the form of Theorem 1's, with a sparse
// V and the activation max(z − β, 0). The points are not orthogonal, and β is just
// high enough to silence what they leak into one another. The result's class has
// that activation in place of the given ReLU.
//
// The proof draws V afresh for each labelling, which works only in a very large
// dimension. Here each point has one unit, taken in turn, and β and the margin
// hold for the worst labelling. That reaches about n√d points at best, not nd.
func ShatterTheorem3(class Class, points int, seed uint64) (*Shattering, error) {
	return class.onFreeInputs(points, func(c Class) (*Shattering, error) { return c.shatterTheorem3(points, seed) })
}

func (c Class) shatterTheorem3(points int, seed uint64) (*Shattering, error) {
	if err := refusal("Theorem 3", c.failsSparse()); err != nil {
		return nil, err
	}
	p, err := newSparse(c, c.Inputs, c.Radius, points, seed)
	if err != nil {
		return nil, err
	}
	a := c.tighter() * c.Radius / math.Sqrt(p.load)
	c.Activation = nets.ShiftedReLU(a * p.leak)
	return p.shattering("Theorem 3", c, p.x, a, func(w *mat.Dense) *mat.Dense { return w }), nil
}

// ShatterCorollary1 is [ShatterTheorem3] for the plain ReLU. The last free input is
// the same at every point, and its weights carry the threshold.
func ShatterCorollary1(class Class, points int, seed uint64) (*Shattering, error) {
	return class.onFreeInputs(points, func(c Class) (*Shattering, error) { return c.shatterCorollary1(points, seed) })
}

func (c Class) shatterCorollary1(points int, seed uint64) (*Shattering, error) {
	if err := refusal("Corollary 1", cmp.Or(c.failsSparse(), c.unlessReLU(), unless(c.Inputs >= 2, "at least 2 inputs"))); err != nil {
		return nil, err
	}
	half := c.Radius / math.Sqrt2
	p, err := newSparse(c, c.Inputs-1, half, points, seed)
	if err != nil {
		return nil, err
	}
	a := c.tighter() * half / math.Sqrt(p.load+float64(c.Width)*p.leak*p.leak)
	withColumn := func(m *mat.Dense, value float64) *mat.Dense {
		wider := withOnes(m, 1)
		wider.SetCol(c.Inputs-1, slices.Repeat([]float64{value}, dense.Len(m)))
		return wider
	}
	return p.shattering("Corollary 1", c, withColumn(p.x, half), a, func(w *mat.Dense) *mat.Dense { return withColumn(w, -a*p.leak/half) }), nil
}

func (c Class) failsSparse() string {
	_, isReLU := c.Activation.Threshold()
	return cmp.Or(c.unlessShallow(), c.unlessDense(), c.unlessRoom(), unless(isReLU, "the ReLU"))
}

// sparse is Theorem 3's construction, for entries of V that are 0 or 1.
type sparse struct {
	x      *mat.Dense
	radius float64
	units  int
	leak   float64 // the most that a unit gets at a point, from the other points' weights
	signal float64 // the least that a point labelled 1 gives its own unit
	load   float64 // a bound on (‖W‖_F·radius)²
}

func newSparse(c Class, inputs int, radius float64, points int, seed uint64) (sparse, error) {
	p := sparse{x: incoherent(points, inputs, seed), radius: radius, units: min(c.Width, points), signal: 1}
	cosines := mat.NewDense(points, points, nil)
	linalg.MulT(cosines, p.x, p.x)
	p.x.Scale(radius, p.x)
	for i := range points {
		leaks, own := make([]float64, p.units), 1.0
		for j, cosine := range cosines.RawRowView(i) {
			if j == i {
				continue
			}
			leaks[j%p.units] += max(cosine, 0)
			if j%p.units == i%p.units {
				own += min(cosine, 0)
			}
		}
		p.leak, p.signal, p.load = max(p.leak, floats.Max(leaks)), min(p.signal, own), p.load+1+leaks[i%p.units]
	}
	if p.signal-p.leak <= slack {
		return p, fmt.Errorf("%d points of %d inputs leak too much into one another for %d units; take fewer points, or more inputs or units", points, c.Inputs, c.Width)
	}
	return p, nil
}

// shattering scales V by a. finish adds what else the hidden weights need.
func (p sparse) shattering(name string, c Class, points *mat.Dense, a float64, finish func(w *mat.Dense) *mat.Dense) *Shattering {
	v, output := mat.NewDense(c.Width, dense.Len(points), nil), mat.NewDense(1, c.Width, nil)
	for i := range dense.Len(points) {
		v.Set(i%p.units, i, a)
	}
	each := c.Output / math.Sqrt(float64(p.units))
	floats.AddConst(each, output.RawRowView(0)[:p.units])
	margin := each * a * (p.signal - p.leak) / 2
	return &Shattering{Theorem: name, Class: c, Points: points, Level: margin, Margin: margin, build: func(labels []bool) (*Labelling, error) {
		network, err := nets.New(c.Activation, finish(spread(v, labels, p.x, p.radius)), output)
		return &Labelling{Network: network}, err
	}}
}

// incoherent returns unit rows of random signs. Each is the one, of several
// drawn, whose largest cosine with the earlier rows is least in size.
func incoherent(points, inputs int, seed uint64) *mat.Dense {
	const tries = 64
	random, size := rand.New(rand.NewPCG(seed, 0)), 1/math.Sqrt(float64(inputs))
	x := mat.NewDense(points, inputs, nil)
	x.SetRow(0, randomSigns(random, inputs, size))
	for i := 1; i < points; i++ {
		drawn, cosines := mat.NewDense(tries, inputs, randomSigns(random, tries*inputs, size)), mat.NewDense(tries, i, nil)
		linalg.MulT(cosines, drawn, dense.Rows(x, 0, i))
		worst := make([]float64, tries)
		for j := range worst {
			// Whole numbers tie exactly, so every CPU makes the same choice.
			worst[j] = math.Round(floats.Norm(cosines.RawRowView(j), math.Inf(1)) * float64(inputs))
		}
		x.SetRow(i, drawn.RawRowView(floats.MinIdx(worst)))
	}
	return x
}

// Theorem8Patches returns the patches of Theorem 8: every 2×…×2 window of a 3×…×3
// tensor of the given order, across some channels. There are 2^order of them.
func Theorem8Patches(order, channels int) (*nets.Patches, error) {
	const highest = 13 // past it the patches are over the nets package's limit
	if order < 1 || order > highest || channels < 1 {
		return nil, fmt.Errorf("the tensor has order %d and %d channels; it needs an order from 1 to %d, and a channel", order, channels, highest)
	}
	return nets.Slide(append(slices.Repeat([]nets.Axis{slidingAxis}, order), nets.Axis{Size: channels, Window: channels})...)
}

// ShatterTheorem8 shatters order × channels points with a max-pooled ReLU
// convolution on [Theorem8Patches], with margin B·b_x/(2√channels).
//
// A point is one spike, at the tensor's centre but for one axis, where it is at
// the far end. In each channel the filter has one weight, whose place in the window
// spells that channel's labels. It can reach a spike only where its label is 1.
func ShatterTheorem8(class Class) (*Shattering, error) {
	order, channels := class.tensor()
	c, err := class.forPoints(max(1, order*channels))
	if err == nil {
		err = refusal("Theorem 8", c.failsTheorem8())
	}
	if err != nil {
		return nil, err
	}
	radius, weight := min(c.Radius, c.PatchRadius), c.innerSpectral()/math.Sqrt(float64(channels))
	x, centre := mat.NewDense(order*channels, c.Inputs, nil), c.Inputs/channels/2
	for i := range order * channels {
		channel, axis := i/order, i%order
		x.Set(i, (centre+int(math.Round(math.Pow(3, float64(order-1-axis)))))*channels+channel, radius)
	}
	margin := weight * radius / 2
	return &Shattering{Theorem: "Theorem 8", Class: c, Points: x, Level: margin, Margin: margin, build: func(labels []bool) (*Labelling, error) {
		weights := make([]float64, c.Patches.Size())
		for channel := range channels {
			place := 0
			for _, label := range labels[channel*order:][:order] {
				if place *= 2; label {
					place++
				}
			}
			weights[place*channels+channel] = weight
		}
		convolution, err := nets.NewPooled(c.Activation, c.Patches, weights, nets.MaxPooling)
		return &Labelling{Convolution: convolution}, err
	}}, nil
}
