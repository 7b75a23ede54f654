package table_test

import (
	"encoding/json"
	"errors"
	"math"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

func TestNewRowsAreReadByTheTrainingRows(t *testing.T) {
	for _, c := range []struct {
		name, train, batch, want string
		options                  []table.Option // for the training file alone
	}{
		{"order, case and extras", "a,b\n1,x\n", "extra,B , A\n?!,y,2\n", `A=2 B="y"`, nil},
		{"missing column", "price,b\n1,x\n", "prise,b\n1,x\n", `error: no column "price"; did you mean "prise"?`, nil},
		{"codes", "c\nA1\nB2\n", "c\n007\n3\n3.0\n", `c="007"|"3"|"3"`, nil},
		{"an exact name comes first", "T,t\n1,2\n", "t,T\n3,4\n", "T=4 t=3", nil},
		{"one of two such names", "T,t\n1,2\n", "t\n3\n", `error: no column "T"`, nil},
		{"two names that fit alike", "Ab\n1\n", "ab,AB\n3,4\n", `error: no column "Ab"`, nil},
		{"dates as text", "c\nsoon\n", "c\n2024-01-01\n", `c="2024-01-01"`, nil},
		{"wholly blank", "k,c,t,x\n1,a,2024-01-01,2\n", "k,c,t,x\n1,,,NA\n", "k=1 c=_ t=_ x=_", nil},
		{"all stray", "k,x\n1,2\n", "k,x\n1,high\n", `error: line 2, column "x": "high" is not a number`, nil},
		{"infinity", "x\n2\n", "x\n1\ninf\n", "error: line 3…infinite", nil},

		{"comma settles", "k;x\n1;0,5\n", "k;x\n1;1.234\n2;5,678\n", "k=1|2 x=1234|5.678", nil},
		{"point settles", "k,x\n1,0.5\n", "k,x\n1,\"1,234\"\n", "k=1 x=1234", nil},
		{"quoted commas settle", "k,x\n1,\"0,5\"\n", "k,x\n1,1.234\n", "k=1 x=1234", nil},
		{"own mark wins", "k;x\n1;0,5\n", "k;x\n1;1.234\n2;0.5\n", "k=1|2 x=1.234|0.5", nil},
		{"another program's point", "k;x\n1;0,5\n", "k,x\n1,1.234\n", "error: --decimal", nil},
		{"another program's comma", "k,x\n1,0.5\n", "k;x\n1;1,234\n", "error: --decimal", nil},
		{"order settles", "t\n13/01/2024\n", "t\n01/02/2024\n", "t=@2024-02-01", nil},
		{"own order wins", "t\n13/01/2024\n", "t\n01/02/2024\n01/13/2024\n", "t=@2024-01-02|@2024-01-13", nil},
		{"ISO settles no order", "t\n2024-01-13\n", "t\n01/02/2024\n", "error: --dates", nil},
		{"serial dates", "t\n2024-01-13\n", "t\n45322.75\n", "t=@2024-01-31 18:00:00", nil},
		{"days from 1970 are no serials", "t\n2024-01-13\n", "t\n19753\n", "error: --dates excel or unix", nil},
		{"the start of days settles", "date\n19000\n", "date\n19753\n", "date=@2024-01-31", with(table.Dates("unix"))},
		{"dots settle dots", "t\n01.13.2024\n", "t\n01.02.2024\n", "t=@2024-01-02", nil},
		{"slashes do not settle dots", "t\n01/13/2024\n", "t\n01.02.2024\n", "error: --dates", nil},
		{"another unit of time", "x\n5 min\n", "x\n0 days 01:30:00\n", "x=90", nil},
		{"serials that were numbers", "sold\n45322\n", "sold\n2024-01-31\n", `error: is a date…name in "date"`, nil},
		{"a year is no serial", "t\n2024-01-13\n", "t\n2024\n", "error: not a date", nil},
		{"currency dropped", "x\n$5\n", "x\n6\n", "x=6", nil},
		{"currency changed", "x\n$5\n", "x\n€6\n", "error: unit", nil},
		{"unit changed", "x\n5 kg\n", "x\n6 lb\n", "error: unit", nil},

		{"booleans respelled", "c\nYes\nNo\n", "c\nTRUE\n0\nmaybe\n", `c="Yes"|"No"|"maybe"`, nil},
		{"booleans as digits", "c\ntrue\nfalse\n", "c\n1.0\n0.0\n", `c="true"|"false"`, nil},
		{"digits as booleans", "c\n1\n0\n", "c\nno\nTrue\n", "c=0|1", nil},
		{"counts are no booleans", "c\n1\n2\n", "c\nyes\n", "error: not a number", nil},
		{"F is not false", "c\nF\nM\n", "c\nF\nN\n", `c="F"|"N"`, nil},
		{"NA was a region", "c\nEU\nNA\n", "c\nNA\n", `c="NA"`, nil},
		{"None was no category", "c\nred\n", "c\nNone\nred\n", `c=_|"red"`, nil},
		{"declared blanks carry over", "x,y,c\n1,1,a\n", "x,y,c\n-999,gone,Gone\n2,3,a\n", `x=_|2 y=_|3 c=_|"a"`, with(table.Missing("-999", "gone"))},
	} {
		t.Run(c.name, func(t *testing.T) {
			var fields []table.Field
			must(0, json.Unmarshal(must(json.Marshal(fieldsOf(read(c.train, c.options...)))), &fields))
			tabletest.Want(t, c.want)(read(c.batch).Conform(fields))

			scanned, err := scanAll(write(t, "new.csv", c.batch), fields)
			if err == nil {
				scanned, err = scanned.Select(read(c.train).Names()...)
			}
			tabletest.Want(t, c.want)(scanned, err)
		})
	}
}

func TestVersion1NamesOfColumnsThatDifferInCase(t *testing.T) {
	tabletest.Want(t, "T=4 t=3")(read("t,T\n3,4\n").Conform([]table.Field{{Name: "T (1)"}, {Name: "t (2)"}}))
}

func TestConformOfGoColumns(t *testing.T) {
	codes := must(table.New(table.Numbers("c", []float64{3, math.NaN(), 1e6}), table.Texts("x", []string{"1.5", "", "2"})))
	tabletest.Want(t, `c="3"|_|"1000000" x=1.5|_|2`)(codes.Conform([]table.Field{{Name: "c", Kind: table.Text}, {Name: "x"}}))
	tabletest.Want(t, "error: unknown kind")(codes.Conform([]table.Field{{Name: "c", Kind: 9}}))

	_, err := must(table.New(table.Numbers("x", []float64{1, math.Inf(1)}))).Conform([]table.Field{{Name: "x"}})
	if cell, ok := errors.AsType[*table.CellError](err); !ok || cell.Where != "row 2" || cell.Column != "x" {
		t.Errorf("got %v", err)
	}
}

func TestConformSharesWhatIsAlreadyRight(t *testing.T) {
	rows := read("x,t\n0.5,2024-01-01\n")
	for i, c := range must(rows.Conform(fieldsOf(rows))).Columns() {
		if c != rows.Columns()[i] {
			t.Errorf("%s was read again", c.Name())
		}
	}
}

func TestTakenRowsKeepTheirFilesForm(t *testing.T) {
	head := read("t;x;c\n01/02/2024;1.234;NA\n13/02/2024;0,5;EU\n").Head(1)
	fields := fieldsOf(read("t;x;c\n01/13/2024;0.5;EU\n01/13/2024;0.5;NA\n"))
	tabletest.Want(t, `t=@2024-02-01 x=1234 c="NA"`)(head, nil)
	tabletest.Want(t, `t=@2024-02-01 x=1234 c="NA"`)(head.Conform(fields))
}
