package veto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A shuffle is a column that seems to have been parted from its rows, as a bad join or a sort of one column does.
type shuffle struct {
	Column int
	// Before and After are its correlation with the best linear guess from the others.
	Before, After float64
	// Harm is the mean squared error that shuffling so much of it would add.
	Harm float64
}

// shuffledColumn looks for a column that has lost its tie to the others while every
// column, taken alone, is as it was. A real shift seldom does that. The rows may
// all lie among training rows, so the second moments barely rise, but y given x has
// changed. A column that never had a tie to lose cannot be checked.
func shuffledColumn(r *risk.Reference, batch *mat.Dense) ([]Veto, error) {
	const significant, leastLoss = 4, 0.2
	owners := r.Encoder.Owners()[:r.Encoder.Known]
	training, batch := dense.Columns(r.X, 0, len(owners)), dense.Columns(batch, 0, len(owners))
	n, d := float64(dense.Len(training)), float64(len(owners))
	noise := math.Sqrt(r.Clustering/n + r.Clustering/float64(dense.Len(batch)))
	if significant*noise >= 1 || n <= 2*d || marginsMoved(training, batch, noise) {
		return nil, nil
	}
	before, after := moments.Covariance(ranked(r, training)), moments.Covariance(ranked(r, batch))
	whitener, err := moments.NewWhitener(before, 1e-3)
	if err != nil {
		return nil, err
	}
	precision := whitener.Inverse()
	var found []shuffle
	var mostLost float64
	for column := range r.Geometry.Effects {
		own := dense.Where(len(owners), func(j int) bool { return owners[j] == column })
		if len(own) == 0 || r.Geometry.Effects[column] == 0 {
			continue
		}
		guess, err := guessFromOthers(precision, own)
		if err != nil {
			return nil, err
		}
		// The guess was fitted to the training rows; this is what it would score on others.
		tie := math.Sqrt(max(0, 1-(1-stats.Square(tieOf(before, guess, own)))*(n+d)/(n-d)))
		now := tieOf(after, guess, own)
		if lost := min(1, 1-now/tie); tie-now > significant*noise && lost > leastLoss {
			found, mostLost = append(found, shuffle{column, tie, now, lost * r.Geometry.Effects[column]}), max(mostLost, lost)
		}
	}
	// A shuffled column's partners lose some of their tie too. Of those that lost
	// about the most, the costliest is assumed.
	var worst *shuffle
	for i, s := range found {
		if 1-(s.After-2*noise)/s.Before >= mostLost && (worst == nil || s.Harm > worst.Harm) {
			worst = &found[i]
		}
	}
	if worst == nil {
		return nil, nil
	}
	return []Veto{{Kind: Shuffled, Column: worst.Column, Harm: worst.Harm}}, nil
}

// ranked replaces each number by its rank among the rows, at about a variance of 1.
func ranked(r *risk.Reference, x *mat.Dense) *mat.Dense {
	ranks := mat.DenseCopyOf(x)
	parallel.For(dense.Width(x), func(j int) {
		if r.Encoder.Coordinates[j].Role == encode.Value {
			values := stats.Ranks(mat.Col(nil, j, x))
			floats.Scale(math.Sqrt(12), values)
			ranks.SetCol(j, values)
		}
	})
	return ranks
}

// marginsMoved reports whether any coordinate's mean or spread differs by more than chance.
func marginsMoved(training, batch *mat.Dense, noise float64) bool {
	const significant = 4.5
	for j := range dense.Width(training) {
		before, after := mat.Col(nil, j, training), mat.Col(nil, j, batch)
		for range 2 {
			mean, spread := stat.PopMeanStdDev(before, nil)
			if math.Abs(stat.Mean(after, nil)-mean) > significant*noise*spread {
				return true
			}
			for _, values := range [][]float64{before, after} {
				for i, v := range values {
					values[i] = math.Abs(v - mean)
				}
			}
		}
	}
	return false
}

// guessFromOthers returns, for each of a column's own coordinates, the weights that
// predict it from the other columns: −P₁₁⁻¹P₁₂, with P the precision matrix.
func guessFromOthers(precision *mat.Dense, own []int) (*mat.Dense, error) {
	rows := dense.Take(precision, own)
	block, err := moments.NewWhitener(dense.Take(mat.DenseCopyOf(rows.T()), own), 0)
	if err != nil {
		return nil, err
	}
	guess := mat.NewDense(len(own), dense.Width(precision), nil)
	linalg.Mul(guess, block.Inverse(), rows)
	for k, j := range own {
		floats.Scale(-1, guess.RawRowView(k))
		guess.RawRowView(k)[j] = 0 // the rest of the block is 0 already
	}
	return guess, nil
}

// tieOf returns the correlation between a column's coordinates and their guesses.
func tieOf(covariance, guess *mat.Dense, own []int) float64 {
	var shared, ofOwn, ofGuess float64
	along := make([]float64, dense.Width(guess))
	for k, j := range own {
		linalg.MulVec(along, covariance, guess.RawRowView(k))
		shared, ofOwn, ofGuess = shared+along[j], ofOwn+covariance.At(j, j), ofGuess+linalg.Dot(along, guess.RawRowView(k))
	}
	return shared / math.Sqrt(max(ofOwn*ofGuess, 1e-24))
}
