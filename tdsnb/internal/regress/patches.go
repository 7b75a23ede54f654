package regress

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// All but the last were set on 22 real tables, by error against time.
const (
	// A patch is laid on up to a sixth of the sets of duplicates, within these bounds.
	patchParts, fewestPatchSets, mostPatchSets = 6, 384, 1024

	patchMoves = 2       // of each centre to the mean of its rows, as in Lloyd's algorithm
	patchRidge = 1.0 / 3 // of the whole fit's, which takes more of the detail for noise
	// mostPatchValues keeps the landmarks within 64 MB. A long, wide table gets larger patches.
	mostPatchValues = 1 << 23
)

// A Patch is a kernel fit to the rows that are nearer to its centre than to any other's.
//
// A fit's cost a row goes as the square of its landmarks. Patches put landmarks as close
// together as a fit with thousands would, and a row meets only those of its own.
type Patch struct {
	Centre    []float64
	Landmarks *mat.Dense
	Weights   []float64

	features kernel.Map
}

// Patches cover the embedded space, or are nil.
type Patches []Patch

// members returns the rows of u that belong to each patch.
func (p Patches) members(u *mat.Dense) [][]int {
	centres, members := mat.NewDense(len(p), dense.Width(u), nil), make([][]int, len(p))
	for i := range p {
		centres.SetRow(i, p[i].Centre)
	}
	for row, patch := range nearest.New(centres).Which(u) {
		members[patch] = append(members[patch], row)
	}
	return members
}

// addTo adds each embedded row's value in its patch to its prediction.
func (p Patches) addTo(predictions []float64, u *mat.Dense) {
	if len(p) == 0 {
		return
	}
	members := p.members(u)
	parallel.For(len(p), func(i int) {
		for rows := range slices.Chunk(members[i], dense.BlockRows) {
			phi, release := dense.Scratch(len(rows), len(p[i].Weights))
			p[i].features.Apply(phi, dense.Take(u, rows))
			for k, row := range rows {
				predictions[row] += linalg.Dot(phi.RawRowView(k), p[i].Weights)
			}
			release()
		}
	})
}

// layPatches returns patches that have only their centres, and the rows of each. None is empty.
func layPatches(u *mat.Dense, data Data) (patches Patches, members [][]int) {
	distinct := dense.Take(u, dense.Map(data.Duplicates, func(set []int) int { return set[0] }))
	centred := func(sets [][]int) (laid Patches) {
		for _, rows := range slices.DeleteFunc(sets, isEmpty) {
			laid = append(laid, Patch{Centre: moments.Means(dense.Take(distinct, rows))})
		}
		return laid
	}
	sets := dense.Len(distinct)
	most := max(fewestPatchSets, min(sets/patchParts, mostPatchSets), 2*sets*mostLandmarks*dense.Width(u)/mostPatchValues) // a region may have half as many
	laid := centred(nearest.Regions(distinct, most, rand.New(rand.NewPCG(data.Seed, 8<<32))))
	for range patchMoves {
		laid = centred(laid.members(distinct))
	}
	members = laid.members(u)
	return dense.Pick(laid, dense.Where(len(laid), func(p int) bool { return !isEmpty(members[p]) })), slices.DeleteFunc(members, isEmpty)
}

func isEmpty(rows []int) bool { return len(rows) == 0 }

// fitPatches returns patches for the embedded rows of a whole fit, and their errors on some groups while each is held out.
// They are nil if one cannot be solved, and the whole fit then stands alone.
func fitPatches(k kernel.Kernel, whole *solution, data Data, held [][]int) (Patches, misses) {
	patches, members := layPatches(whole.u, data)
	seats := seatsOf(members, len(data.Y))
	duplicates, groups := shareOut(data.Duplicates, seats, len(patches)), shareOut(held, seats, len(patches))
	apart, within, failures := make([]float64, len(data.Y)), make([]float64, len(data.Y)), make([]error, len(patches))
	parallel.For(len(patches), func(p int) {
		own := Data{X: dense.Take(whole.u, members[p]), Y: dense.Pick(whole.y, members[p]), Duplicates: duplicates[p], Within: data.Within, Seed: data.Seed}
		landmarks := dense.Take(own.X, chooseLandmarks(own.X, own))
		s := kernelSystem(k, landmarks, own.X, own.Y, 0, nil)
		s.low, s.high = whole.low, whole.high
		fit, err := s.solve(patchRidge * whole.ridge)
		if failures[p] = err; err != nil {
			return
		}
		patches[p].Landmarks, patches[p].Weights, patches[p].features = landmarks, fit.weights, s.features
		missed := fit.misses(own, groups[p])
		for i, row := range dense.Pick(members[p], slices.Concat(groups[p]...)) {
			if apart[row] = missed.apart[i]; data.Within {
				within[row] = missed.within[i]
			}
		}
	})
	if cmp.Or(failures...) != nil {
		return nil, misses{}
	}
	rows := slices.Concat(held...)
	missed := misses{apart: dense.Pick(apart, rows)}
	if data.Within {
		missed.within = dense.Pick(within, rows)
	}
	return patches, missed
}

// A seat is a row's patch, and its place among that patch's members.
type seat struct{ patch, place int }

func seatsOf(members [][]int, rows int) []seat {
	seats := make([]seat, rows)
	for patch, own := range members {
		for place, row := range own {
			seats[row] = seat{patch, place}
		}
	}
	return seats
}

// shareOut returns what each patch has of some sets of rows, by their places among its members.
// So a group that spans patches is held out of each.
func shareOut(sets [][]int, seats []seat, patches int) [][][]int {
	shares, latest := make([][][]int, patches), slices.Repeat([]int{-1}, patches)
	for set, rows := range sets {
		for _, row := range rows {
			p := seats[row].patch
			if latest[p] != set {
				shares[p], latest[p] = append(shares[p], nil), set
			}
			last := &shares[p][len(shares[p])-1]
			*last = append(*last, seats[row].place)
		}
	}
	return shares
}
