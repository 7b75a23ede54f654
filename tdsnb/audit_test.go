package tdsnb_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

// filledIn gives a sheet the labels of the rows that it asks for.
func filledIn(sheet, labelled *table.Table) *table.Table {
	return withNumbers(sheet, "y", func(i int, _ float64) float64 { return numbers(labelled, "y")[int(numbers(sheet, "row")[i])-1] })
}

// audited takes labelled rows through rounds of an audit, and returns each round's verdict and the true error.
func audited(model *tdsnb.Model, labelled *table.Table, rounds int, options ...tdsnb.TestOption) (verdicts []*tdsnb.Verdict, truth float64) {
	v, truth := blind(model, labelled, options...)
	for range rounds {
		v, _ = blind(model, labelled, append(options, tdsnb.WithAudit(filledIn(must(v.ToLabel(50)), labelled)))...)
		verdicts = append(verdicts, v)
	}
	return verdicts, truth
}

// The outcomes change in a way that the inputs do not show: the noise doubles, and most of all on the rows that were easy.
func TestAnAuditHoldsOnLightAndHeavyTailsOverTwoRounds(t *testing.T) {
	const runs = 150
	for name, tail := range map[string]func(*rand.Rand) float64{
		"normal":     func(*rand.Rand) float64 { return 1 },
		"Laplace":    func(rng *rand.Rand) float64 { return math.Sqrt(rng.ExpFloat64()) },
		"log-normal": func(rng *rand.Rand) float64 { return math.Exp(0.5 * rng.NormFloat64()) },
	} {
		rng := rand.New(rand.NewPCG(1, 16))
		model := ownModel(line(1500, 1, func(_ int, x []float64) float64 { return (0.5 + x[1]) * tail(rng) }))
		var held, miss float64
		for run := range uint64(runs) {
			batch := line(400, 2+run, func(_ int, x []float64) float64 { return (2 + 0.5*x[1]) * tail(rng) })
			rounds, truth := audited(model, batch, 2, tdsnb.WithSeed(run), tdsnb.WithLimit(100))
			held, miss = held+float64(one(truth <= min(rounds[0].Ceiling, rounds[1].Ceiling)))/runs, miss+math.Abs(math.Log(rounds[1].Estimate/truth))/runs
		}
		if t.Logf("%s: both rounds held %.3f of the time, and the estimate missed by %.2f", name, held, miss); held < 0.93 || miss > 0.15 {
			t.Fail()
		}
	}
}

func TestAnAuditOverridesAVetoAndAFalseAccept(t *testing.T) {
	model := must(tdsnb.Learn(trips(2000, 1, 0), "y"))
	shorter := trips(800, 2, 0) // the trips really are shorter, which looks like another unit
	distances := numbers(shorter, "x1")
	shorter = withNumbers(withNumbers(shorter, "y", func(row int, y float64) float64 { return y - 0.4*distances[row] }), "x1", func(_ int, x float64) float64 { return 0.6 * x })
	if v, _ := blind(model, shorter); v.Vetoes == nil || v.LabelsNeeded < 30 {
		t.Fatal(v)
	}
	rounds, _ := audited(model, shorter, 1)
	if wantStatus(t, rounds[0], tdsnb.Accepted); rounds[0].Vetoes != nil || rounds[0].TrustedShare < 0.9 {
		t.Error(rounds[0])
	}

	slower := withNumbers(trips(800, 2, 0), "y", func(_ int, y float64) float64 { return y + 3 })
	rounds, _ = audited(model, slower, 1)
	wantStatus(t, rounds[0], tdsnb.Rejected)
	if o := rounds[0].Observed; !strings.HasPrefix(rounds[0].String(), "Rejected. The model under-predicts by") || o.BiasLow > -3 || o.BiasHigh < -3 || o.BiasHigh > -2.4 {
		t.Errorf("%+v: %v", o, rounds[0])
	}
}

func TestASheetComesBackInAnyOrderAndFormButUnchanged(t *testing.T) {
	model, labelled := ownModel(line(1000, 1, nil)), line(500, 2, nil)
	batch := must(labelled.Drop("y"))
	sheet := filledIn(must(must(tdsnb.Test(model, batch)).ToLabel(50)), labelled)
	if want := []string{"row", "chance", "x1", "x2", "p", "y"}; !slices.Equal(sheet.Names(), want) || sheet.Len() != 50 {
		t.Fatal(sheet)
	}
	clean := must(tdsnb.Test(model, batch, tdsnb.WithAudit(sheet)))
	wantStatus(t, clean, tdsnb.Accepted)

	// A spreadsheet sorts it, shows four decimals, and saves it with semicolons and decimal commas.
	saved := "ROW;Chance;x1;x2;p;y\r\n"
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(50) {
		cell := func(name string) float64 { return numbers(sheet, name)[i] }
		saved += strings.ReplaceAll(fmt.Sprintf("%v;%.2f;%.4f;%.4f;%.4f;%v\r\n", cell("row"), cell("chance"), cell("x1"), cell("x2"), cell("p"), cell("y")), ".", ",")
	}
	path := filepath.Join(t.TempDir(), "sheet.csv")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	if v := must(tdsnb.Test(model, batch, tdsnb.WithAudit(must(table.Read(path))))); v.Ceiling != clean.Ceiling {
		t.Errorf("as written: %v\nas saved: %v", clean, v)
	}

	for want, changed := range map[string]*table.Table{
		"is repeated":     sheet.Take(append(dense.Range(50), 3)),
		"lacks row":       sheet.Take(dense.Range(50)[1:]),
		"row was changed": withNumbers(sheet, "x2", func(row int, x float64) float64 { return x + 0.1*float64(one(row == 7)) }),
		"has no labels":   withNumbers(sheet, "y", func(int, float64) float64 { return math.NaN() }),
		"another batch":   filledIn(must(must(tdsnb.Test(model, must(line(500, 3, nil).Drop("y")))).ToLabel(50)), labelled),
		"WithLateLabels":  labelled,
	} {
		_, err := tdsnb.Test(model, batch, tdsnb.WithAudit(changed))
		wantWords(t, err, want)
	}
}

func TestLeavingTheWorstLabelsBlankFlattersNothing(t *testing.T) {
	model, labelled := ownModel(line(1000, 1, nil)), line(500, 2, func(row int, _ []float64) float64 { return 1 + 3*float64(one(row%5 == 0)) })
	v, truth := blind(model, labelled)
	sheet := filledIn(must(v.ToLabel(100)), labelled)
	sheet = withNumbers(sheet, "y", func(i int, y float64) float64 {
		return []float64{y, math.NaN()}[one(math.Abs(y-numbers(sheet, "p")[i]) > 2)]
	})
	v, _ = blind(model, labelled, tdsnb.WithAudit(sheet))
	if wantWords(t, v, "fill in the blank labels"); v.Accepted || v.Ceiling < truth {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
}

func TestASecondRoundKeepsTheFirstsLabels(t *testing.T) {
	model, labelled := ownModel(line(1000, 1, nil)), line(500, 2, nil)
	rounds, _ := audited(model, labelled, 1)
	second := must(rounds[0].ToLabel(40))
	if blanks := dense.Where(second.Len(), must(second.Column("y")).Blank); second.Len() != 90 || len(blanks) != 40 || numbers(second, "round")[0] != 2 {
		t.Fatal(second)
	}
	twice, _ := blind(model, labelled, tdsnb.WithAudit(filledIn(second, labelled)))
	once, _ := blind(model, labelled, tdsnb.WithAudit(filledIn(must(second.Drop("round")), labelled)))
	if twice.Observed.Error != once.Observed.Error || twice.Ceiling <= once.Ceiling {
		t.Errorf("after two looks: %v\nafter one: %v", twice, once)
	}
}

func TestAWhollyLabelledBatchGetsItsExactErrorInEachMetric(t *testing.T) {
	positive := func(rows *table.Table) *table.Table {
		add := func(_ int, v float64) float64 { return v + 8 }
		return withNumbers(withNumbers(rows, "y", add), "p", add)
	}
	train, batch := positive(line(1500, 1, nil)), positive(line(600, 2, nil))
	for metric, loss := range map[tdsnb.Metric]func(y, p float64) float64{
		tdsnb.RMSE:  func(y, p float64) float64 { return (y - p) * (y - p) },
		tdsnb.MAE:   func(y, p float64) float64 { return math.Abs(y - p) },
		tdsnb.RMSLE: func(y, p float64) float64 { return math.Pow(math.Log((1+y)/(1+p)), 2) },
		tdsnb.MAPE:  func(y, p float64) float64 { return math.Abs(y-p) / y },
	} {
		exact := func(rows *table.Table) (mean float64) {
			for row, y := range numbers(rows, "y") {
				mean += loss(y, numbers(rows, "p")[row]) / float64(rows.Len())
			}
			return math.Pow(mean, []float64{1, 0.5}[one(strings.HasPrefix(string(metric), "rms"))])
		}
		model := ownModel(train, tdsnb.WithMetric(metric))
		v := must(tdsnb.Test(model, withNumbers(batch, "x2", func(_ int, x float64) float64 { return x + 1e3 })))
		unlabelled, _ := blind(model, batch)
		asked, _ := blind(ownModel(train), batch, tdsnb.WithMetric(metric))
		if math.Abs(v.Ceiling/exact(batch)-1) > 1e-9 || math.Abs(v.Baseline/exact(train)-1) > 1e-9 || !v.Accepted ||
			!unlabelled.Accepted || unlabelled.Ceiling < exact(batch) || asked.Ceiling != unlabelled.Ceiling {
			t.Errorf("the %s is %v: %v\nwithout labels: %v", metric, exact(batch), v, unlabelled)
		}

		var decoded tdsnb.Verdict
		data := must(json.Marshal(v))
		if err := json.Unmarshal(data, &decoded); err != nil || decoded.String() != v.String() || !bytes.Contains(data, []byte(`"ceiling_`+metric+`":`)) ||
			metric != tdsnb.RMSE && bytes.Contains(data, []byte(`_rmse"`)) {
			t.Errorf("%v: %s", err, data)
		}
	}
}

func TestAMetricRefusesLabelsThatItCannotMeasure(t *testing.T) {
	_, err := tdsnb.Learn(claims(200, 1), "y", tdsnb.WithMetric(tdsnb.MAPE))
	wantWords(t, err, "row ", "MAPE divides by the label")
	_, err = tdsnb.Test(plainModel(), plain.draw(50, 2), tdsnb.WithMetric(tdsnb.RMSLE))
	wantWords(t, err, "cannot be negative")
	_, err = tdsnb.Test(plainModel(), plain.draw(50, 2), tdsnb.WithMetric(tdsnb.MAE), tdsnb.WithMaxRMSE(1))
	wantWords(t, err, "WithLimit")
}

func TestLateLabelsJoinByAKey(t *testing.T) {
	model := ownModel(line(1000, 1, nil))
	labelled := withTexts(line(300, 2, always2), "order", func(row int) string { return fmt.Sprintf("%05d", row) })
	batch := must(labelled.Drop("y"))
	// The keys have lost their zeros, and twenty are of other orders.
	late := withNumbers(must(labelled.Take(dense.Range(100)).Select("y")), "Order", func(row int, _ float64) float64 { return float64(row + 1000*one(row >= 80)) })
	v, own := must(tdsnb.Test(model, batch, tdsnb.WithLateLabels(late, "order"))), must(tdsnb.Test(model, firstLabels(labelled, 80, 0, 1)))
	if wantWords(t, v, "Of 100 late labels, 80 matched"); v.Ceiling != own.Ceiling || v.Accepted {
		t.Errorf("joined: %v\nin the batch: %v", v, own)
	}
	_, err := tdsnb.Test(model, batch, tdsnb.WithLateLabels(withNumbers(late, "Order", func(int, float64) float64 { return 7 }), "order"))
	wantWords(t, err, "row 2", "two labels")
	_, err = tdsnb.Test(model, must(table.Concat(batch, batch)), tdsnb.WithLateLabels(late, "order"))
	wantWords(t, err, "names one row")
}

func always2(int, []float64) float64 { return 2 }

func TestLabelsCorrectLaterWindowsAndNeverEarlierOnes(t *testing.T) {
	model := ownModel(inMonths(2400, 1, 0, 12, always(1), always(0)), tdsnb.WithTime("at"))
	rows := inMonths(1500, 2, 12, 5, func(month int) float64 { return 1 + float64(one(month >= 14)) }, always(0))
	timeline := func(labelled int) *tdsnb.Timeline {
		return must(tdsnb.TestBy(model, withNumbers(rows, "y", func(row int, y float64) float64 { return []float64{math.NaN(), y}[one(row%5 == labelled)] }), tdsnb.ByMonth("at")))
	}
	none, march := timeline(-1), timeline(2)
	for i, w := range march.Windows {
		if alone := none.Windows[i]; !none.Accepted || i < 2 && w.Ceiling != alone.Ceiling || i > 2 && (w.Ceiling < 2 || w.Status != tdsnb.Rejected || w.Cause.Kind != "labels") {
			t.Errorf("with labels in March: %v\nwithout: %v", march, none)
		}
		if again := must(w.Verdict()); again.Ceiling != w.Ceiling {
			t.Errorf("%+v is, alone: %v", w, again)
		}
	}
	wantWords(t, march, "In 0 of the 1 month with labels")
}

func TestTheWorstWindowIsNotAlwaysTheFirst(t *testing.T) {
	model := must(tdsnb.Learn(trips(2000, 1, 0), "y"))
	rows := must(table.Concat(trips(300, 2, 0), trips(300, 3, 22), withNumbers(trips(300, 4, 0), "x1", func(_ int, x float64) float64 { return x / 1.609 })))
	dates := must(inMonths(900, 1, 0, 900, always(1), always(0)).Column("at"))
	batch := must(must(rows.Drop("y")).With(dates)).Sample(900, 1)
	timeline := must(tdsnb.TestBy(model, batch.Take(rand.New(rand.NewPCG(1, 1)).Perm(900)), tdsnb.ByRowsInOrder(300, "at")))
	first, worst := timeline.FirstRejected(), timeline.Worst()
	if first != timeline.Windows[1] || first.Cause.Column != "x2" || worst != timeline.Windows[2] || worst.Cause.Kind != "unit" {
		t.Fatal(timeline)
	}
	var report strings.Builder
	if err := timeline.WriteReport(&report); err != nil {
		t.Fatal(err)
	}
	wantWords(t, report.String(), "the first rejected", "the worst", "probably a change of unit")
}
