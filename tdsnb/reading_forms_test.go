package tdsnb_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/table"
	_ "github.com/tds-learning/tds/tdsnb/table/parquet"
	_ "github.com/tds-learning/tds/tdsnb/table/xlsx"
)

// A parcel is a row with a column of each sort.
type parcel struct {
	Sent   time.Time `parquet:"sent,timestamp(millisecond)"`
	Wait   int32     `parquet:"wait,time(millisecond)"`
	Weight float32   `parquet:"weight"`
	Fee    int64     `parquet:"fee,decimal(2:10)"` // in cents
	Zip    int32     `parquet:"zip"`
	State  string    `parquet:"state,optional"`
	Size   string    `parquet:"size"`
	Urgent bool      `parquet:"urgent"`
	Y      float64   `parquet:"y"`
}

var (
	parcelNames = []string{"sent", "wait", "weight", "fee", "zip", "state", "size", "urgent", "y"}
	depotZone   = time.FixedZone("", 9*3600)
)

func parcels(n int, seed uint64) []parcel {
	rng, rows := rand.New(rand.NewPCG(seed, 7)), make([]parcel, n)
	for i := range rows {
		p := parcel{
			Sent: time.Date(2024, 3, 1, 0, rng.IntN(28*24*60), 0, 0, depotZone), Wait: int32(1000 * rng.IntN(80_000)),
			Weight: float32(rng.IntN(400)) / 8, Fee: int64(max(0, rng.IntN(300_000)-30_000)), Zip: []int32{2139, 601, 10001}[rng.IntN(3)],
			State: []string{"CA", "NY", "TX", ""}[rng.IntN(4)], Size: []string{"1", "2", "3", "letter", "4+"}[rng.IntN(5)], Urgent: rng.IntN(2) == 0,
		}
		p.Y = math.Round(100*(3*math.Sin(float64(p.Sent.Hour())*math.Pi/12)+float64(p.Wait)/2e7+float64(p.Weight)/10+float64(p.Fee)/1e5+
			float64(p.Zip%3+int32(len(p.State)+len(p.Size)))+rng.NormFloat64())) / 100
		rows[i] = p
	}
	return rows
}

// A spelling is one way of writing parcels as text.
type spelling struct {
	layout, weight, fee, zip, blank string
	zone                            *time.Location
	wait                            func(time.Duration) string
	truths                          [2]string
	comma                           bool
}

func drawSpelling(t *rapid.T) spelling {
	clock := func(prefix string) func(time.Duration) string {
		return func(d time.Duration) string { return prefix + time.Time{}.Add(d).Format(time.TimeOnly) }
	}
	return spelling{
		layout: pick(t, "layout", time.RFC3339, "2006-01-02 15:04:05-07:00", "02/01/2006 15:04 -0700", "1/2/06 3:04 PM -07:00", "02.01.2006 15:04 Z07:00",
			"02-Jan-06 03.04.05.000000 PM -07:00", "02/Jan/2006:15:04:05 -0700", time.RubyDate, "20060102T150405Z0700", time.DateTime, "02Jan2006:15:04:05"),
		zone:   pick(t, "zone", depotZone, time.UTC, time.FixedZone("", -(3*3600+1800))),
		weight: pick(t, "weight", "%.3f", "%.3fkg", "%.3f kg", "%.6e"), fee: pick(t, "fee", "%s", "$%s", " $ %s "),
		zip: pick(t, "zip", "%d", "%05d", "%d.0"), blank: pick(t, "blank", "", "NA", "NULL", "#N/A"), comma: rapid.Bool().Draw(t, "comma"),
		wait:   pick(t, "wait", clock(""), clock("0 days "), clock("+00 "), time.Duration.String, func(d time.Duration) string { return fmt.Sprintf("PT%gS", d.Seconds()) }),
		truths: pick(t, "truths", [2]string{"false", "true"}, [2]string{"No", "Yes"}, [2]string{"FALSE", "TRUE"}),
	}
}

func pick[T any](t *rapid.T, label string, among ...T) T {
	return among[rapid.IntRange(0, len(among)-1).Draw(t, label)]
}

func (s spelling) number(text string) string {
	if s.comma {
		return strings.NewReplacer(".", ",", ",", ".").Replace(text)
	}
	return text
}

func (s spelling) cells(p parcel) []string {
	fee, state, urgent := s.number(humanize.FormatFloat("#,###.##", float64(p.Fee)/100)), p.State, s.truths[0]
	if p.Fee == 0 && s.fee != "%s" {
		fee = "-"
	}
	if state == "" {
		state = s.blank
	}
	if p.Urgent {
		urgent = s.truths[1]
	}
	return []string{
		p.Sent.In(s.zone).Format(s.layout), s.wait(time.Duration(p.Wait) * time.Millisecond), s.number(fmt.Sprintf(s.weight, p.Weight)), fmt.Sprintf(s.fee, fee),
		fmt.Sprintf(s.zip, p.Zip), state, p.Size, urgent, s.number(strconv.FormatFloat(p.Y, 'f', -1, 64)),
	}
}

// asText writes CSV or one of its relatives, with what people put around the rows.
func asText(t *rapid.T, rows []parcel, s spelling) []byte {
	records, total := [][]string{slices.Clone(parcelNames)}, 0.0
	for _, p := range rows {
		records, total = append(records, s.cells(p)), total+p.Y
	}
	if rapid.Bool().Draw(t, "total") {
		records = append(records, make([]string, len(parcelNames)), []string{"Razem", "", "", "", "", "", "", "", s.number(fmt.Sprintf("%.2f", total))})
	}
	index, reversed := rapid.Bool().Draw(t, "index"), rapid.Bool().Draw(t, "reversed")
	for i := range records {
		if reversed {
			slices.Reverse(records[i])
		}
		if records[i] = slices.Insert(records[i], 0, ""); index && i > 0 && i <= len(rows) {
			records[i][0] = strconv.Itoa(i - 1)
		}
	}
	text := bytes.NewBufferString(pick(t, "title", "", "Parcels in March\n\n"))
	w := csv.NewWriter(text)
	w.Comma, w.UseCRLF = pick(t, "separator", ',', ';', '\t', '|'), rapid.Bool().Draw(t, "crlf")
	must(0, w.WriteAll(records))

	var packed bytes.Buffer
	switch pick(t, "packing", "none", "gzip", "zip", "UTF-16") {
	case "gzip":
		packer := gzip.NewWriter(&packed)
		must(text.WriteTo(packer))
		must(0, packer.Close())
	case "zip":
		packer := zip.NewWriter(&packed)
		must(text.WriteTo(must(packer.Create("rows.csv"))))
		must(0, packer.Close())
	case "UTF-16":
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text.Bytes()))
	default:
		return text.Bytes()
	}
	return packed.Bytes()
}

func asWorkbook(rows []parcel) []byte {
	f := excelize.NewFile()
	defer f.Close()
	must(0, f.SetSheetRow("Sheet1", "B2", &parcelNames))
	for i, p := range rows {
		must(0, f.SetSheetRow("Sheet1", fmt.Sprint("B", i+3), &[]any{
			p.Sent.UTC(), float64(p.Wait) / 86400e3, p.Weight, float64(p.Fee) / 100, p.Zip, p.State, p.Size, p.Urgent, p.Y,
		}))
	}
	must(0, f.SetCellStyle("Sheet1", "C3", fmt.Sprint("C", len(rows)+2), must(f.NewStyle(&excelize.Style{NumFmt: 46}))))
	return must(f.WriteToBuffer()).Bytes()
}

// saveParcels writes the rows in some format and form, in one file or two. It returns the
// path, and the zone that must be named if the times do not state theirs.
func saveParcels(t *rapid.T, folder string, rows []parcel, unit bool) (path string, zone table.Option) {
	path, s := must(os.MkdirTemp(folder, "")), drawSpelling(t)
	if !unit {
		s.weight = "%.3f" // a batch may drop a unit, but not add one
	}
	format := pick(t, "format", "text", "text", "text", "xlsx", "parquet", "parquet folder")
	var files [][]byte
	switch format {
	case "text":
		if files = append(files, asText(t, rows, s)); !strings.Contains(s.layout, "07") {
			zone = table.Zone(rows[0].Sent.In(s.zone).Format("-07:00"))
		}
	case "xlsx":
		files, zone = append(files, asWorkbook(rows)), table.Zone("UTC")
	default:
		for part := range slices.Chunk(rows, len(rows)/len(strings.Fields(format))) {
			var saved bytes.Buffer
			must(0, parquet.Write(&saved, part))
			files = append(files, saved.Bytes())
		}
	}
	for i, content := range files {
		must(0, os.WriteFile(filepath.Join(path, fmt.Sprint("part-", i)), content, 0o600))
	}
	return path, zone
}

// onDepotClock puts training times on one clock, since the hour of the day is another input on another.
func onDepotClock(rows *table.Table) *table.Table {
	return must(rows.With(must(rows.Conform([]table.Field{{Name: "sent", Kind: table.Time, Zones: []string{"+09:00"}}})).Columns()...))
}

func TestEveryPairOfFormsGivesOneVerdict(t *testing.T) {
	folder, train, batch := t.TempDir(), parcels(120, 1), parcels(80, 2)
	var want *tdsnb.Verdict
	proptest.Check(t, func(t *rapid.T) {
		path, zone := saveParcels(t, folder, train, true)
		rows := must(table.Read(path, zone, table.Categories("zip")))
		model := must(tdsnb.Learn(onDepotClock(rows), "y", tdsnb.WithMethod(tdsnb.Moments)))
		path, zone = saveParcels(t, folder, batch, must(rows.Column("weight")).Field().Unit != "")
		file := must(table.Open(path, zone))
		defer file.Close()
		got := must(tdsnb.Test(model, file))
		if want == nil {
			want = got
		}
		if got.Rows != len(batch) || model.Rows != len(train) || got.Status != want.Status || got.Baseline > 0.6*model.MeanRMSE ||
			math.Abs(got.Ceiling/want.Ceiling-1) > 1e-6 || math.Abs(got.Observed.RMSE/want.Observed.RMSE-1) > 1e-6 {
			t.Fatalf("\n got %v\nwant %v\n%v", got, want, model)
		}
	})
}
