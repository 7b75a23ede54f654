package capacity

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// theorem2 is m ≥ c·(b·B·b_x·L)²·(1 + ln³m)/ε², with B the Frobenius norm.
func (c Class) theorem2() theorem {
	hidden := []factor{{"the Frobenius norm", c.Frobenius}}
	if spectral, frobenius := c.limits(); spectral*c.rootRank()*(1+rounding) < frobenius {
		root := "the root of the width"
		if c.Inputs < c.Width {
			root = "the root of the number of inputs"
		}
		hidden = []factor{{"the spectral norm", spectral}, {root, c.rootRank()}}
	}
	steepness, failed := c.lipschitz(c.Radius)
	return upper(Bound{
		Theorem: "Theorem 2", Covers: "Frobenius norm", UpToConstant: true,
		Failed: cmp.Or(c.unlessShallow(), c.unlessLinearOutput(), c.unlessCentred(), failed),
	}, append(hidden, c.outputFactor(), c.radiusFactor(), steepness), func(m float64) float64 {
		return c.Constants.Theorem2 * (1 + math.Pow(math.Log(m), 3))
	})
}

// theorem4 is m ≥ (b·σ̃(B·b_x)/ε)².
func (c Class) theorem4() theorem {
	reach := c.tighter() * c.Radius
	majorant, smooth := c.Activation.Majorant(reach)
	return upper(Bound{
		Theorem: "Theorem 4", Covers: "spectral norm, smooth activation",
		Failed: cmp.Or(c.unlessShallow(), c.unlessLinearOutput(), unless(smooth, "an activation with a power series"), c.unlessCentred(),
			unless(stats.Finite(majorant), "σ̃ to be finite at B·b_x = %.3g, where it diverges or overflows", reach)),
	}, []factor{c.outputFactor(), {"the activation's σ̃ at spectral norm × radius", majorant}}, nil)
}

// theorem5 is m ≥ (b·B^(k+k²+…+k^L)·b_x^(k^L)/ε)², for L hidden layers of zᵏ.
func (c Class) theorem5() theorem {
	k, reach := c.Activation.Power(), c.Radius
	for layer := 1; layer < c.Depth && k > 0; layer++ {
		reach = math.Pow(c.tighter()*reach, float64(k))
	}
	return upper(Bound{
		Theorem: "Theorem 5", Covers: "spectral norm, powers, any depth",
		Failed: cmp.Or(unless(k > 0, "the activation zᵏ"), unless(c.LaterBiases == 0, "no biases in the later hidden layers"), c.unlessLinearOutput()),
	}, []factor{c.outputFactor(), {"the radius after every layer's spectral norm and power", reach}}, nil)
}

// theorem6 is m ≥ 2·O_Φ·(b·B·b_x·L/ε)².
func (c Class) theorem6() theorem {
	overlap := 0
	if c.Patches != nil {
		overlap = c.Patches.Overlap()
	}
	steepness, failed := c.lipschitz(c.Radius)
	return upper(Bound{
		Theorem: "Theorem 6", Covers: "convolution, linear output",
		Failed: cmp.Or(c.unlessConvolution(), c.unlessLinearOutput(), c.unlessCentred(), failed),
	}, []factor{
		c.spectralFactor(), c.outputFactor(), c.radiusFactor(), steepness,
		{fmt.Sprintf("the root of twice the overlap of %d", overlap), math.Sqrt(2 * float64(overlap))},
	}, nil)
}

// theorem7 is m ≥ c·(L·B·b_x/ε)²·ln²m·ln(mn), with b_x the radius of a patch. As
// published it is met by one row for any ε, so each logarithm counts as at least 1.
func (c Class) theorem7() theorem {
	radius := min(c.Radius, c.PatchRadius)
	steepness, failed := c.lipschitz(radius)
	return upper(Bound{
		Theorem: "Theorem 7", Covers: "convolution, pooling", UpToConstant: true,
		Failed: cmp.Or(c.unlessConvolution(), unless(c.Pooling != nets.NoPooling, "pooling"), c.unlessCentred(), failed),
	}, []factor{c.spectralFactor(), {"the patch radius", radius}, steepness}, func(m float64) float64 {
		return c.Constants.Theorem7 * math.Pow(max(1, math.Log(m)), 2) * max(1, math.Log(m)+math.Log(float64(c.Width)))
	})
}

func (c Class) outputFactor() factor   { return factor{"the output norm", c.Output} }
func (c Class) radiusFactor() factor   { return factor{"the input radius", c.Radius} }
func (c Class) spectralFactor() factor { return factor{"the spectral norm", c.tighter()} }

// lipschitz returns the activation's constant over the sums that inputs of this
// radius can give a unit. What σ does beyond them changes no network of the class.
func (c Class) lipschitz(radius float64) (steepness factor, failed string) {
	reach := c.tighter() * radius
	constant := c.Activation.Lipschitz(reach)
	return factor{"the activation's slope", constant}, unless(stats.Finite(constant), "an activation that is Lipschitz up to %.3g", reach)
}

// upper returns the theorem m ≥ (Π factors/ε)²·logs(m). A nil logs means 1.
func upper(bound Bound, factors []factor, logs func(m float64) float64) theorem {
	bound.Kind = Upper
	scale := product(factors)
	t := theorem{Bound: bound, factors: factors}
	if logs == nil {
		t.epsilon = func(m float64) float64 { return scale / math.Sqrt(m) }
		t.rows = func(epsilon float64) float64 { return roundUp(squared(scale / epsilon)) }
		return t
	}
	t.epsilon = func(m float64) float64 { return scale * math.Sqrt(logs(m)/m) }
	t.rows = func(epsilon float64) float64 { return enoughRows(squared(scale/epsilon), logs) }
	return t
}

// enoughRows returns the least m from which on m ≥ square·logs(m). A few rows can
// meet that by accident, since logs(m)/m only falls for good past e³.
func enoughRows(square float64, logs func(m float64) float64) float64 {
	const falling = 21
	m := float64(falling)
	if square*logs(m) <= m {
		for m > 1 && square*logs(m-1) <= m-1 {
			m--
		}
		return m
	}
	// Each step stays at or below the answer, since logs rises.
	for next := roundUp(square * logs(m)); next > m; next = roundUp(square * logs(m)) {
		m = next
	}
	return m
}
