package capacity

import (
	"cmp"
	"math"

	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// widestMargin is half the most that one network's outputs differ on two rows.
func (c Class) widestMargin() float64 {
	reach := c.tighter() * c.Radius
	return c.Output * c.Activation.Lipschitz(reach) * reach
}

// theorem1 shatters c·α²·(b·B·b_x)²·n/ε² points, with B the spectral norm.
func (c Class) theorem1() theorem {
	n, alpha, reach := float64(c.Width), c.Activation.Kink(), c.innerSpectral()*c.Radius
	scale := math.Sqrt(c.Constants.Theorem1*n) * alpha * c.Output * reach
	// The statement has B² where its proof needs (B·b_x)².
	floor := c.Constants.Theorem1Floor * (1/(alpha*alpha) + reach*reach + n)
	return theorem{
		Bound:   Bound{Theorem: "Theorem 1", Kind: Lower, Covers: "spectral norm, kinked activation", UpToConstant: true, Failed: c.failsTheorem1()},
		rows:    func(epsilon float64) float64 { return roundDown(squared(scale / epsilon)) },
		epsilon: func(m float64) float64 { return scale / math.Sqrt(m) },
		widest:  c.widestMargin(),
		failedAt: func(m float64) string {
			return cmp.Or(
				unless(m > floor, "more than %.3g points, not %s: it holds only where the points that it shatters outnumber the units", floor, count(m)),
				unless(m <= float64(c.Inputs), "an input for each of its %s points, not %d", count(m), c.Inputs))
		},
	}
}

func (c Class) failsTheorem1() string {
	return cmp.Or(c.unlessShallow(), c.unlessDense(), c.unlessRoom(), unless(c.Activation.Kink() > 0, "an activation with a kink at 0"),
		c.unlessCentred(), unless(c.Activation.Lipschitz(1) <= 1, "an activation that is 1-Lipschitz on [-1, 1]"))
}

// theorem3 shatters Ω̃(min(nd, b·B·b_x·√d/ε)) points, with B the Frobenius norm.
// The paper finds one threshold in its range. Corollary 1's constant input moves
// a threshold either way, so the bound holds for any in that range.
func (c Class) theorem3() theorem {
	beta, ok := c.Activation.Threshold()
	highest := c.Constants.Theorem3Threshold * c.tighter() * c.Radius / math.Sqrt(float64(c.Inputs)*float64(c.Width))
	return c.fixedDimension("Theorem 3", "Frobenius norm, shifted ReLU", cmp.Or(
		unless(ok && beta > 0, "a ReLU with a threshold"),
		unless(beta <= highest, "a threshold of at most %.3g, not %.3g", highest, beta)))
}

// corollary1 is Theorem 3 for the plain ReLU. Its condition β ≤ B·b_x/√n is one
// on d, once β is put in.
func (c Class) corollary1() theorem {
	least := max(2, squared(c.Constants.Theorem3Threshold))
	return c.fixedDimension("Corollary 1", "Frobenius norm, ReLU", cmp.Or(
		c.unlessReLU(), unless(float64(c.Inputs) >= least, "at least %.3g inputs", least)))
}

func (c Class) fixedDimension(name, covers, failed string) theorem {
	d, k := float64(c.Inputs), c.Constants
	most, scale := k.Theorem3*float64(c.Width)*d, k.Theorem3*c.Output*c.tighter()*c.Radius*math.Sqrt(d)
	return theorem{
		Bound: Bound{
			Theorem: name, Kind: Lower, Covers: covers, UpToConstant: true,
			Failed: cmp.Or(c.unlessShallow(), c.unlessDense(), c.unlessRoom(), failed, unless(d >= k.Theorem3Floor, "at least %.3g inputs", k.Theorem3Floor)),
		},
		rows:    func(epsilon float64) float64 { return roundDown(min(most, scale/epsilon)) },
		epsilon: func(m float64) float64 { return scale / m },
		widest:  c.widestMargin(),
		failedAt: func(m float64) string {
			return cmp.Or(
				unless(m > k.Theorem3Floor*d, "more than %s points, not %s: it holds only where the points that it shatters outnumber the inputs", count(k.Theorem3Floor*d), count(m)),
				unless(m <= roundDown(most), "at most %s points, not %s: it shatters no more points than there are weights", count(roundDown(most)), count(m)))
		},
	}
}

// theorem8 shatters ¼·(B·b_x/ε)²·log₂n points: log₂n in each channel, for as many
// whole channels as the norm pays for and the tensor has.
func (c Class) theorem8() theorem {
	order, channels := c.tensor()
	reach := c.innerSpectral() * min(c.Radius, c.PatchRadius)
	return theorem{
		Bound: Bound{Theorem: "Theorem 8", Kind: Lower, Covers: "convolution, max pooling", Failed: c.failsTheorem8()},
		rows: func(epsilon float64) float64 {
			return float64(order) * min(float64(channels), roundDown(squared(reach/(2*epsilon))))
		},
		epsilon: func(m float64) float64 { return reach / (2 * math.Sqrt(math.Ceil(m/float64(order)))) },
		failedAt: func(m float64) string {
			return cmp.Or(
				unless(m > 0, "ε of at most %.3g, half the outputs' range", reach/2),
				unless(m <= float64(order*channels), "a channel for every %d points, but there are only %d", order, channels))
		},
	}
}

func (c Class) failsTheorem8() string {
	order, _ := c.tensor()
	return cmp.Or(c.unlessConvolution(), unless(c.Pooling == nets.MaxPooling, "max pooling"), c.unlessReLU(),
		unless(order > 0, "2×…×2 patches of a 3×…×3 tensor, with channels last"), unless(c.Ones == 0, "every input to be free"))
}

// tensor recognises the patches of Theorem 8, and gives order 0 for any others.
func (c Class) tensor() (order, channels int) {
	if c.Patches == nil {
		return 0, 0
	}
	channels = 1
	for _, axis := range c.Patches.Axes() {
		switch {
		case axis == slidingAxis && channels == 1:
			order++
		case axis.Window == axis.Size:
			channels *= axis.Size
		default:
			return 0, 0
		}
	}
	return order, channels
}

var slidingAxis = nets.Axis{Size: 3, Window: 2, Stride: 1}
