package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	trainShare  = 0.6
	mostTrain   = 3000
	mostControl = 10000
	fullBatch   = 1000
)

// smallBatches are the other sizes.
var smallBatches = []int{100, 30}

// A family is a kind of shift.
type family string

const (
	unshifted family = "No shift"
	within    family = "Within the training range"
	beyond    family = "Beyond it"
	withheld  family = "Withheld category"
	natural   family = "Another place or time"
	corrupted family = "Corrupted cells"
	staged    family = "Copied rows, a drift or stray predictions"
	relabeled family = "Change in y given x"
)

var families = []family{unshifted, within, beyond, withheld, natural, corrupted, staged, relabeled}

// A study is one model's training rows, unshifted control rows, and batches.
type study struct {
	name, target   string
	train, control *table.Table
	batches        []batch
	options        []tdsnb.LearnOption
}

// A batch has its labels, which only the scoring may see.
type batch struct {
	family family
	name   string
	column string // the one input that was changed, if there is one
	small  bool
	rows   *table.Table
}

// A planner gathers a problem's studies, and the errors in making them.
type planner struct {
	problem
	target  string
	seed    uint64
	draws   uint64
	studies []study
	errs    []error
}

// plan returns the problem's studies. The first learns from a random part of the table.
func (p problem) plan(seed uint64) ([]study, error) {
	all := datasets.All()
	dataset := all[slices.IndexFunc(all, func(d datasets.Dataset) bool { return d.Name == p.dataset })]
	rows, err := dataset.Load().Drop(dataset.Ignore...)
	if err != nil {
		return nil, err
	}
	plan := &planner{problem: p, target: dataset.Target, seed: seed}
	plan.shiftControl(rows)
	plan.errs = append(plan.errs, plan.cutRanges(rows), plan.withhold(rows), plan.copyRows(rows), plan.drift(rows))
	for _, d := range p.natural {
		plan.errs = append(plan.errs, plan.divide(rows, d))
	}
	return plan.studies, errors.Join(plan.errs...)
}

// draw returns a new seed.
func (p *planner) draw() uint64 {
	p.draws++
	return p.seed<<32 + p.draws
}

// begin starts a study of some rows, with its unshifted batches, and returns its control rows.
func (p *planner) begin(name string, rows *table.Table) *table.Table {
	train, rest := rows.Split(trainShare, p.draw())
	control := rest.Sample(mostControl, p.draw())
	p.studies = append(p.studies, study{name: p.dataset + ", " + name, target: p.target, train: train.Sample(mostTrain, p.draw()), control: control})
	p.add(unshifted, "no shift", "", smallBatches...)(control, nil)
	return control
}

// add returns a function that takes a generator's results. It adds a full batch of
// those rows to the latest study, and one of each small size that is smaller.
func (p *planner) add(f family, name, column string, small ...int) func(*table.Table, error) {
	return func(rows *table.Table, err error) {
		if err != nil {
			p.errs = append(p.errs, fmt.Errorf("%s, %s: %w", p.dataset, name, err))
			return
		}
		s := p.latest()
		for i, size := range append([]int{fullBatch}, small...) {
			if i == 0 || size < rows.Len() {
				s.batches = append(s.batches, batch{f, name, column, i > 0, rows.Sample(size, p.draw())})
			}
		}
	}
}

// shiftControl applies each generator to the control rows of a random split.
func (p *planner) shiftControl(rows *table.Table) {
	control := p.begin("all", rows)
	for i, c := range p.numbers {
		var small []int
		if i == 0 {
			small = smallBatches
		}
		p.add(within, c+" tilted up", c, small...)(datasets.Tilt(control, c, 3, p.draw()))
		p.add(within, c+" tilted down", c)(datasets.Tilt(control, c, -3, p.draw()))
		p.add(within, c+" in its top quarter", c, small...)(datasets.KeepRange(control, c, 0.75, 1))
		p.add(corrupted, c+" × 1.609", c, small...)(datasets.Rescale(control, c, 1.609))
		p.add(corrupted, c+" + 0.5 sd", c)(datasets.Move(control, c, 0.5))
		p.add(corrupted, c+" + 6 sd in 2% of rows", c, small...)(datasets.Spike(control, c, 0.02, 6, p.draw()))
		p.add(corrupted, c+" shuffled", c, small...)(datasets.Shuffle(control, c, 1, p.draw()))
		p.add(corrupted, c+" blank in 30% of rows", c)(datasets.Blank(control, c, 0.3, p.draw()))
	}
	p.add(relabeled, "target gains a slope in "+p.numbers[0], "")(datasets.ChangeTarget(control, p.target, p.numbers[0], 1))
}

// cutRanges learns without one end of a column: the top of the first, and the bottom of the second.
func (p *planner) cutRanges(rows *table.Table) error {
	for i, cut := range []struct {
		end      string
		from, to float64
	}{{"high", 0, 0.85}, {"low", 0.15, 1}} {
		column := p.numbers[i]
		inside, outside, err := datasets.SplitRange(rows, column, cut.from, cut.to)
		if err != nil {
			return err
		}
		p.setApart(beyond, cut.end+" "+column, column, inside, outside)
	}
	return nil
}

func (p *planner) withhold(rows *table.Table) error {
	column, category := p.withheld[0], p.withheld[1]
	if column == "" {
		return nil
	}
	rest, apart, err := datasets.Withhold(rows, column, category)
	if err == nil {
		p.setApart(withheld, column+" "+category, column, rest, apart)
	}
	return err
}

// setApart learns from the usual rows, and tests the others: alone, and mixed in among control rows.
func (p *planner) setApart(f family, name, column string, usual, others *table.Table) {
	control := p.begin("without "+name, usual)
	p.add(f, "only those rows", column, smallBatches...)(others, nil)
	size := min(fullBatch, control.Len())
	for _, percent := range []int{2, 20} {
		mixed := others.Sample(size*percent/100, p.draw())
		p.add(f, fmt.Sprintf("%d%% of those rows", percent), column)(table.Concat(control.Sample(size-mixed.Len(), p.draw()), mixed))
	}
}

func (p *planner) divide(rows *table.Table, d division) error {
	parts := map[string][]int{}
	row := 0
	if _, err := rows.Filter(func(r table.Row) bool {
		part := d.part(r)
		parts[part] = append(parts[part], row)
		row++
		return false
	}); err != nil {
		return err
	}
	option := tdsnb.WithIgnored(d.column)
	if d.as != nil {
		option = d.as(d.column)
	}
	p.begin(d.name, rows.Take(parts[""]))
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if name != "" && len(parts[name]) >= smallBatches[0] {
			p.add(natural, name, "", smallBatches[0])(rows.Take(parts[name]), nil)
		}
	}
	p.latest().options = []tdsnb.LearnOption{option}
	return p.repeatWithOwnModel()
}

func (p *planner) latest() *study { return &p.studies[len(p.studies)-1] }
