package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// Search holds the settings of [Class.Rademacher].
type Search struct {
	Draws  int // sets of random signs, at least 2; zero means 32
	Starts int // starting points for each; zero means 3
	Steps  int // the most steps from each start; zero means 50
	Seed   uint64
}

// An Estimate is a measured Rademacher complexity. It is an estimate from below:
// the search may miss the best network for a set of signs, and never leaves the
// class. The standard error covers the choice of signs alone.
type Estimate struct {
	Mean, StandardError float64
	// Draws holds the best value that was found for each set of signs.
	Draws []float64
}

// String gives the estimate with its standard error.
func (e Estimate) String() string {
	return fmt.Sprintf("%.3g ± %.1g, estimated from below on %d sets of signs", e.Mean, e.StandardError, len(e.Draws))
}

// Limits on one estimate.
const (
	maxCells = 5e7  // numbers in one matrix, which then takes 400 MB
	maxWork  = 1e14 // multiplications: some hours of one core
)

// Rademacher estimates the class's empirical Rademacher complexity on the rows of
// x: how well, on average, its best network agrees with random signs. For each
// set of signs it runs projected gradient ascent on the hidden weights, with the
// output layer at its optimum. The rows must lie within the class's Radius. Later
// biases stay at 0.
func (c Class) Rademacher(x *mat.Dense, search Search) (Estimate, error) {
	c, err := c.settled()
	if err != nil {
		return Estimate{}, err
	}
	search.Draws, search.Starts, search.Steps = cmp.Or(search.Draws, 32), cmp.Or(search.Starts, 3), cmp.Or(search.Steps, 50)
	if err := cmp.Or(nets.CheckInputs(x, c.Inputs-c.Ones), c.checkSearch(dense.Len(x), search)); err != nil {
		return Estimate{}, err
	}
	x = withOnes(x, c.Ones)
	if err := c.checkRadius(x); err != nil {
		return Estimate{}, err
	}
	draws, failures := make([]float64, search.Draws), make([]error, search.Draws)
	parallel.For(search.Draws, func(draw int) {
		random := rand.New(rand.NewPCG(search.Seed, uint64(draw)))
		signs := randomSigns(random, dense.Len(x), 1/float64(dense.Len(x)))
		var land landscape = layers{c, x, signs}
		if c.Patches != nil {
			land = filter{c, x, signs}
		}
		draws[draw] = math.Inf(-1)
		for attempt := 0; attempt < search.Starts && failures[draw] == nil; attempt++ {
			var value float64
			value, failures[draw] = ascend(land, land.start(random, attempt), search.Steps)
			draws[draw] = max(draws[draw], value)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return Estimate{}, fmt.Errorf("the class's outputs overflow, or its activation is not defined that far; lower its limits (%w)", err)
	}
	mean, deviation := stat.MeanStdDev(draws, nil)
	return Estimate{Mean: mean, StandardError: stat.StdErr(deviation, float64(len(draws))), Draws: draws}, nil
}

func (c Class) checkSearch(rows int, s Search) error {
	if s.Draws < 2 || s.Starts < 1 || s.Steps < 1 {
		return fmt.Errorf("the search has %d draws, %d starts and %d steps; it needs at least 2, 1 and 1", s.Draws, s.Starts, s.Steps)
	}
	if c.Pooling == nets.CustomPooling && c.Pool == nil {
		return errors.New("the search needs the pooling itself; set the class's Pool")
	}
	m, n, hidden := float64(rows), float64(c.Width), float64(c.Depth-1)
	weights := n * (float64(c.Inputs) + n*(hidden-1))
	if c.Patches != nil {
		weights = n * float64(c.Patches.Size())
	}
	if cells := max(weights, m*n*hidden, float64(s.Draws)); cells > maxCells {
		return fmt.Errorf("the search would hold %.3g numbers at once, and the limit is %.3g; take fewer rows or a narrower class", cells, maxCells)
	}
	const passes, eigenCost = 3, 300 // an eigenproblem of order r takes as long as 300·r³ multiplications in a product
	step := passes*m*weights + eigenCost*hidden*math.Pow(c.rootRank(), 6)
	if work := step * float64(s.Draws) * float64(s.Starts) * float64(s.Steps); work > maxWork {
		return fmt.Errorf("the search would take %.3g multiplications, and the limit is %.3g; take fewer draws or rows, or a narrower class", work, maxWork)
	}
	return nil
}

func (c Class) checkRadius(x *mat.Dense) error {
	if radius := nets.Radius(x); radius > c.Radius*(1+slack) {
		return fmt.Errorf("a row has norm %.6g, beyond the class's Radius of %.6g; scale the rows or raise it", radius, c.Radius)
	}
	if c.Patches == nil {
		return nil
	}
	radius, err := c.Patches.Radius(x)
	if radius > c.PatchRadius*(1+slack) {
		return fmt.Errorf("a patch has norm %.6g, beyond the class's PatchRadius of %.6g; scale the rows or raise it", radius, c.PatchRadius)
	}
	return err
}

// slack is the share by which rounding may take a norm past its limit.
const slack = 1e-9

// withOnes returns x with some columns of ones after its own.
func withOnes(x *mat.Dense, ones int) *mat.Dense {
	rows, columns := x.Dims()
	wider := mat.NewDense(rows, columns+ones, nil)
	wider.Apply(func(_, _ int, _ float64) float64 { return 1 }, wider)
	wider.Copy(x)
	return wider
}

// randomSigns returns n values of ±size.
func randomSigns(random *rand.Rand, n int, size float64) []float64 {
	signs := make([]float64, n)
	for i := range signs {
		signs[i] = size * float64(2*random.IntN(2)-1)
	}
	return signs
}
