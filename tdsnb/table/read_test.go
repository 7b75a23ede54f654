package table_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

type readCase struct {
	name, text, want string
	options          []table.Option
}

func with(options ...table.Option) []table.Option { return options }

func gzipped(text string) string {
	var packed bytes.Buffer
	w := must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
	must(io.WriteString(w, text))
	must(0, w.Close())
	return packed.String()
}

// zipped makes an archive from names and contents in turn.
func zipped(files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		must(io.WriteString(must(w.Create(files[i])), files[i+1]))
	}
	must(0, w.Close())
	return packed.String()
}

const clean = `city="Oslo"|"Rome"|"Bern" x=1.5|2|-3 n=10|20|30`

var layouts = []readCase{
	{"commas", "city,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"byte-order mark and CRLF", "\ufeffcity,x,n\r\nOslo,1.5,10\r\nRome,2,20\r\nBern,-3,30", clean, nil},
	{"CR", "city,x,n\rOslo,1.5,10\r\"Rome\",2,20\rBern,-3,30\r", clean, nil},
	{"semicolons", "city;x;n\nOslo;1,5;10\nRome;2,0;20\nBern;-3,0;30\n", clean, nil},
	{"tabs", "city\tx\tn\nOslo\t1.5\t10\nRome\t2\t20\nBern\t-3\t30\n", clean, nil},
	{"bars", "city|x|n\nOslo|1.5|10\nRome|2|20\nBern|-3|30\n", clean, nil},
	{"named separator", "city x n\nOslo 1.5 10\nRome 2 20\nBern -3 30\n", clean, with(table.Separator(' '))},
	{"Excel's separator line", "sep=:\ncity:x:n\nOslo:1.5:10\nRome:2:20\nBern:-3:30\n", clean, nil},
	{"spaces and quotes", "city , \"x\", n\n Oslo, \"1.5\", 10 \n\"Rome\",2,20\nBern,-3,30\n", clean, nil},
	{"empty rows", "\ncity,x,n\n\nOslo,1.5,10\nRome,2,20\n  \nBern,-3,30\n,,\n\n", clean, nil},
	{"rows of blanks", "a,b\n,\n1,x\n\n,\n2,y\n,\n", `a=_|1|_|2 b=_|"x"|_|"y"`, nil},
	{"CR twice", "city,x,n\r\r\nOslo,1.5,10\r\r\nRome,2,\"20\"\r\r\nBern,-3,30\r\r\n", clean, nil},
	{"spaces", "city x n\nOslo 1.5 10\nRome  2 20\nBern -3 30\n", clean, nil},
	{"write.table", "\"c\" \"x\"\n\"1\" \"a b\" 1.5\n\"7\" NA NA\n", `column 1=1|7 c="a b"|_ x=1.5|_`, nil},
	{"write.table of one column", "\"x\"\n\"1\" 1.5\n\"2\" 2\n", "column 1=1|2 x=1.5|2", nil},
	{"write.table with tabs and no quotes", "x\tn\n1\t1.5\t5\n2\t2\t6\n", "column 1=1|2 x=1.5|2 n=5|6", nil},
	{"decimal commas are no row names", "id,x\n1,2,5\n2,3,5\n", "error: line 2…is 3, but the header has 2", nil},
	{"spaces in one column", "net weight\n12 kg\n1 300 kg\n", "net weight=12|1300", nil},
	{"spaces in one column of times", "sold at\n2024-01-31 10:00\n", "sold at=@2024-01-31 10:00:00", nil},
	{"padded gzip", gzipped("city,x,n\nOslo,1.5,10\n") + "\x00\x00" + gzipped("Rome,2,20\nBern,-3,30\n") + strings.Repeat("\x00", 500), clean, nil},
	{"gzip and rubbish", gzipped("a\n1\n") + "\x00rubbish at the end", "error: gzip…damaged", nil},
	{"zip", zipped("t.csv", "a\n1\n", "__MACOSX/._t.csv", "x"), "a=1", nil},
	{"zip of two", zipped("t.csv", "a\n1\n", "u.csv", "a\n2\n"), "error: zip archive of 2 files", nil},
	{"bzip2", "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xbf\x87\x40\x7f\x00\x00\x03\x59\x00\x00\x10\x00\x04\x30\x00\x30\x00\x20\x00\x30\xc0\x08\x69\xb2\x88\x23\x27\x8b\xb9\x22\x9c\x28\x48\x5f\xc3\xa0\x3f\x80", "a=1 b=2", nil},
	{"xz", "\xfd7zXZ\x00\x00", "error: compressed with xz", nil},
	{"zstd", "\x28\xb5\x2f\xfd\x00", "error: compressed with zstd", nil},
	{"Feather", "ARROW1\x00\x00", "error: Feather", nil},
	{"R's own format", gzipped("X\n\x00\x00\x00\x03"), "error: R data file", nil},
	{"JSON", `[{"a":1,"b":2}]`, "error: JSON", nil},
	{"OpenDocument", zipped("mimetype", "", "content.xml", ""), "error: OpenDocument", nil},
	{"names that differ in case", "t,T\n1,2\n", "t=1 T=2", nil},
	{"title", "Sales,,\n,,\ncity,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"title with a comma", "Sales, May\ncity;x;n\nOslo;1,5;10\nRome;2,0;20\nBern;-3,0;30\n", clean, nil},
	{"export details", "# made by hand\nExported,2024-01-01\ncity,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"group names", "Place,Values,\ncity,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"units", "city,x,n\n-,m2,\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"named header line", "a,b,c\ncity,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, with(table.HeaderLine(2))},
	{"empty outer columns", ",city,x,n,\n,Oslo,1.5,10,\n,Rome,2,20,\n,Bern,-3,30,\n", clean, nil},
	{"rows end in a separator", "city,x,n\nOslo,1.5,10,\nRome,2,20,\nBern,-3,30,\n", clean, nil},
	{"header ends in a separator", "city,x,n,\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n", clean, nil},
	{"totals and notes", "city,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\nTotal,0.5,60\nSource: us,,\n(3 rows)\n", clean, nil},
	{"note below a gap", "city,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n,,\nConfidential,,\n", clean, nil},
	{"gzip", gzipped("\ufeffcity,x,n\nOslo,1.5,10\nRome,2,20\nBern,-3,30\n"), clean, nil},

	{"a company named Total", "brand,n\nBP,10\nEni,20\nTotal,15\n", `brand="BP"|"Eni"|"Total" n=10|20|15`, nil},
	{"a first row of blanks", "a,b\nNA,\n1,2\n", "a=_|1 b=_|2", nil},
	{"stray text in the first row", "a,b\nkg,1\n1,2\n", `error: line 2…"kg"`, nil},
	{"a last row of blanks", "brand,n\nBP,10\nEni,20\nShell,\n", `brand="BP"|"Eni"|"Shell" n=10|20|_`, nil},
	{"names with commas", "price, EUR;area, m2\n1,5;2,5\n3,5;4,5\n", "price, EUR=1.5|3.5 area, m2=2.5|4.5", nil},
	{"semicolons in text", "id,tags\n1,a;b\n2,c;d\n", `id=1|2 tags="a;b"|"c;d"`, nil},
	{"inches", "size,n\n5\" pipe,1\n\"a \"\"b\"\",\nc\",2\n", `size="5\" pipe"|"a \"b\",\nc" n=1|2`, nil},
	{"blank between tabs and quotes", "a\tb\tc\n\"x\"\t\t1\n", `a="x" b=_ c=1`, nil},
	{"unnamed index", ",a\n0,x\n1,y\n", `column 1=0|1 a="x"|"y"`, nil},
	{"numbered names", "0,1\n5,6\n", "0=5 1=6", nil},
	{"years as names", "city,2023,2024\nOslo,1,2\n", `city="Oslo" 2023=1 2024=2`, nil},
	{"name that starts like Parquet", "PAR1,PAR2\n1,2\n", "PAR1=1 PAR2=2", nil},
	{"repeated names", "x,x,x (1)\n1,2,3\n", "x (2)=1 x (3)=2 x (1)=3", nil},
	{"one column with blanks", "x\n1\n\n3\n\"\"\n\n\n", "x=1|_|3|_", nil},
	{"one column with decimal commas", "x\n1,5\n2,25\n", "x=1.5|2.25", nil},
	{"no rows", "a,b\n", "a= b=", nil},
	{"UTF-16", "\xff\xfea\x00\t\x00b\x00\n\x00\xe9\x00\t\x001\x00", `a="é" b=1`, nil},
	{"named encoding", "a\ncaf\xe9\n", `a="café"`, with(table.Encoding("latin1"))},

	{"empty", " \n", "error: the file is empty", nil},
	{"no header", "1.5,2\n3,4\n", "error: line 1…not column names…--header-line", nil},
	{"short row", "a,b,c\n1,2,3\n4,5\n6,7,8\n", "error: line 3…is 2, but the header has 3", nil},
	{"long row that ends blank", "a,b,c\nx,2,3\nx,y,5,\nx,7,8\n", "error: line 3…is 4…quotes", nil},
	{"lone cell between rows", "a,b\n1,2\noops\n3,4\n", "error: line 3…is 1", nil},
	{"last row cut short", "a,b\n1,2\n3,4\n5", "error: line 4…is 1", nil},
	{"open quote", "a,b\n1,2\n3,\"x\n4,y\n", "error: line 3…never closes", nil},
	{"quote that would swallow a row", "a,b\n1,\"x\n2,\"y\n", "error: line 2…after its closing quote", nil},
	{"not UTF-8", "a,b\n1,x\n2,caf\xe9\n", "error: line 3…not UTF-8…table.Encoding…--encoding", nil},
	{"not UTF-8 after a mark", "\ufeffa\ncaf\xe9\n", "error: line 2…not UTF-8", nil},
	{"not the UTF-8 that was named", "a\ncaf\xe9\n", "error: line 2…not UTF-8", with(table.Encoding("utf8"))},
	{"UTF-16 with no mark", "a\x00,\x00b\x00\n\x00", "error: --encoding", nil},
	{"truncated gzip", gzipped("a\n1\n2\n")[:20], "error: gzip…cut short", nil},
	{"Parquet without its import", "PAR1\x15\x04", `error: import _ "github.com/tds-learning/tds/tdsnb/table/parquet"`, nil},
	{"xlsx without its import", zipped("_rels/.rels", ""), `error: import _ "github.com/tds-learning/tds/tdsnb/table/xlsx"`, nil},
	{"xls", "\xd0\xcf\x11\xe0\xa1", "error: save it as .xlsx", nil},
	{"header line past the end", "a\n1\n", "error: line 9…--header-line", with(table.HeaderLine(9))},
	{"bad separator", "a\n", "error: --separator", with(table.Separator('"'))},
	{"bad mark", "a\n", "error: --decimal", with(table.Decimal(';'))},
	{"bad order", "a\n", "error: --dates", with(table.Dates(","))},
	{"bad encoding", "a\n", "error: --encoding", with(table.Encoding("klingon"))},
	{"mistyped categories", "code\n1\n", `error: --categories…did you mean "code"`, with(table.Categories("cod"))},
}

var forms = []readCase{
	{"thousands commas", "x\n\"1,234\"\n\"1,234,567.5\"\n", "x=1234|1234567.5", nil},
	{"thousands points", "x;y\n1.234;1\n1.234,5;2\n", "x=1234|1234.5 y=1|2", nil},
	{"mark from another column", "x;y\n1.234;0,5\n", "x=1234 y=0.5", nil},
	{"point where commas separate", "x,y\n1.234,1\n", "x=1.234 y=1", nil},
	{"a list is no proof of a mark", "x,y\n1.234,\"1,2\"\n", "error: --decimal", nil},
	{"ambiguous comma", "x,y\n5,1\n\"1,234\",1\n", `error: line 3, column "x": "1,234"…table.Decimal…--decimal`, nil},
	{"ambiguous point", "x;y\n1.234;1\n", "error: --decimal", nil},
	{"named mark", "x;y\n1.234;1\n", "x=1234 y=1", with(table.Decimal(','))},
	{"two marks", "x;y\n1.5;1\n2,5;1\n", `error: line 3…"2,5"…decimal mark`, nil},
	{"money", "x\n$5\n($2.50)\n-$1\n7\n", "x=5|-2.5|-1|7", nil},
	{"two currencies", "x\n$5\n$6\n€7\n", `error: line 4…"€7"…unit`, nil},
	{"percent", "x\n12.3%\n0\n7 %\n", "x=0.123|0|0.07", nil},
	{"percent on some", "x\n12%\n13%\n14\n", `error: line 4…"14"…unit`, nil},
	{"one unit", "x\n12 kg\n13.5 kg\n", "x=12|13.5", nil},
	{"several units", "x\n6 months\n2 years\n", `x="6 months"|"2 years"`, nil},
	{"a word after one number", "x\n1\n2\n3 million\n", `error: line 4…"3 million"`, nil},
	{"codes with letters", "x\n4B\n5B\n", `x="4B"|"5B"`, nil},
	{"times of day", "x\n7:30\n1:15 PM\n", "x=7.5|13.25", nil},
	{"units with no space", "x,y\n12.5kg,1.5M\n13 kg,2M\n", "x=12.5|13 y=1.5|2", nil},
	{"a plural", "x\n1 year\n2 years\n3 years\n", "x=1|2|3", nil},
	{"places in a race", "x\n4th\n5th\n", `x="4th"|"5th"`, nil},
	{"durations in several units", "x\n90 min\n2 h\n1 day 00:30:00\n", "x=1.5|2|24.5", nil},
	{"accounting zero", "x,y\n $5.00 ,1 €\n $-   , -   €\n", "x=5|0 y=1|0", nil},
	{"numbers and words that recur", "c\n" + strings.Repeat("1\n2\n5+\n", 3), "c=" + strings.Repeat(`|"1"|"2"|"5+"`, 3)[1:], nil},
	{"a spreadsheet's errors that recur", "c\n" + strings.Repeat("1\n2\n#REF!\n", 3), `error: line 4…"#REF!"`, nil},
	{"a word that recurs among measurements", "x\n1.1\n1.2\n1.3\n1.4\nlow\nlow\nlow\n", `error: line 6…"low"`, nil},
	{"blanks", "x\n1\nNA\nn/a\nNULL\nnan\nNone\n-\n?\n#N/A\n", "x=1|_|_|_|_|_|_|_|_", nil},
	{"declared blanks", "x,c\n-999.0,unknown\nUnknown,a\ninf,a\n1,a\n", `x=_|_|_|1 c=_|"a"|"a"|"a"`, with(table.Missing("-999", "unknown", "inf"))},
	{"mostly declared blanks", "c\n-9\n-9\nred\n", `c=_|_|"red"`, with(table.Missing("-9"))},
	{"stray text", "x\n1\n2\ntwo\n3\nsix\n", `error: line 4, column "x": "two" (and 1 more) is not a number…--missing…--categories`, nil},
	{"infinity", "x\n1\n-Inf\n", "error: line 3…infinite", nil},
	{"overflow", "x\n1\n1e999\n", "error: line 3…infinite", nil},
	{"declared categories", "x\n007\n7.0\n7\n", `x="007"|"7"|"7"`, with(table.Categories("X"))},

	{"case and spaces", "c\nNew York\n new\u00a0 YORK\nZu\u0308rich\nZÜRICH\n", "c=\"New York\"|\"New York\"|\"Zu\u0308rich\"|\"Zu\u0308rich\"", nil},
	{"NA among words", "c\nred\nNA\nN/A\n", `c="red"|_|_`, nil},
	{"NA among regions", "c\neu\nNA\nAPAC\nN/A\n", `c="eu"|"NA"|"APAC"|_`, nil},
	{"NA among states", "c\nCA\nNA\nNY\n", `c="CA"|_|"NY"`, nil},
	{"NA beside true blanks", "c,x\nDE,1\nNA,2\n,3\n", `c="DE"|"NA"|_ x=1|2|3`, nil},
	{"NA that is blank among numbers", "c,x\nEU,NA\nNA,2\n", `c="EU"|_ x=_|2`, nil},
	{"NA in quotes and bare", "\"c\",\"x\"\n\"DE\",1\n\"NA\",NA\nNA,3\n", `c="DE"|"NA"|_ x=1|_|3`, nil},
	{"NA among booleans", "c\nTRUE\nNA\nFALSE\n", `c="TRUE"|_|"FALSE"`, nil},
	{"NA among YES and NO", "c\nYES\nNA\nNO\n", `c="YES"|_|"NO"`, nil},
	{"None as a category", "c,x\nBrick,1\nNone,2\n", `c="Brick"|"None" x=1|2`, nil},
	{"None from Python", "c,x\nBrick,None\nNone,2\n", `c="Brick"|_ x=_|2`, nil},
	{"signs", "c\n+\n-\n", `c="+"|"-"`, nil},
	{"booleans", "c\nYes\ntrue\nN\nfalse\n1\n", `c="Yes"|"Yes"|"N"|"N"|"Yes"`, nil},
	{"letters that are no booleans", "c\nN\nF\n", `c="N"|"F"`, nil},

	{"wall clock", "t\n2024-01-31T23:30:00-05:00\n2024-02-01\nNaT\n", "t=@2024-01-31 23:30:00|@2024-02-01|_", nil},
	{"day first", "t\n01/02/2024\n13/02/2024\n", "t=@2024-02-01|@2024-02-13", nil},
	{"month first", "t\n01/02/24\n01/13/24\n", "t=@2024-01-02|@2024-01-13", nil},
	{"day first, short year", "t\n01/02/24\n13/02/24\n", "t=@2024-02-01|@2024-02-13", nil},
	{"order from another column", "t,u\n01/02/2024,13/02/2024\n", "t=@2024-02-01 u=@2024-02-13", nil},
	{"ambiguous order", "t\n01/01/2024\n01/02/2024\n", "error: line 3…table.Dates…--dates", nil},
	{"year at either end", "t\n24-01-31\n", "error: --dates", nil},
	{"named order", "t\n24-01-31\n", "t=@2024-01-31", with(table.Dates("YMD"))},
	{"dots", "t\n01.02.2024\n", "t=@2024-02-01", nil},
	{"dots in a named order", "t\n01.02.2024\n", "t=@2024-01-02", with(table.Dates("mdy"))},
	{"dots with the month first", "t\n01.02.2024\n01.13.2024\n", "t=@2024-01-02|@2024-01-13", nil},
	{"dots beside slashes with the month first", "t,u\n01.02.2024,01/13/2024\n", "error: --dates", nil},
	{"days from 1900 or 1970", "date\n19753\n", "error: line 2…1970…--dates excel or unix", nil},
	{"days from 1970", "date,t\n19753,01/02/2024\n", "date=@2024-01-31 t=@2024-02-01", with(table.Dates("dmy,unix"))},
	{"days from 1900", "date\n19753\n", "date=@1954-01-29", with(table.Dates("excel"))},
	{"days from 1900, by another cell", "date\n19753\n45322\n", "date=@1954-01-29|@2024-01-31", nil},
	{"seconds since 1970", "timestamp,date\n1706725800,1706725800000\n", "timestamp=@2024-01-31 18:30:00 date=@2024-01-31 18:30:00", nil},
	{"named zone", "t\n2024-07-01T12:00Z\n2024-07-01 12:00\n", "t=@2024-07-01 14:00:00|@2024-07-01 12:00:00", with(table.Zone("Europe/Paris"))},
	{"bad zone", "t\n", "error: --zone", with(table.Zone("Mars/Olympus"))},
	{"two orders", "t\n13/02/2024\n02/13/2024\n", "error: line 3…order", nil},
	{"no such day", "t\n2023-02-28\n2023-02-29\n", "error: line 3…not a date", nil},
	{"numbers named as dates", "order_date,SaleDate,sales to date,update\n45322,20240131,45322,45322\n",
		"order_date=@2024-01-31 SaleDate=@2024-01-31 sales to date=45322 update=45322", nil},
}

func TestReadsOrNamesTheCause(t *testing.T) {
	for _, c := range append(layouts, forms...) {
		t.Run(c.name, func(t *testing.T) {
			tabletest.Want(t, c.want)(table.ReadCSV(strings.NewReader(c.text), c.options...))
			tabletest.Want(t, c.want)(table.ReadCSV(iotest.OneByteReader(strings.NewReader(c.text)), c.options...))
			if scanned, err := scanAll(write(t, "t.csv", c.text), nil, c.options...); scanned != nil || err != nil {
				tabletest.Want(t, c.want)(scanned, err)
			}
		})
	}
}

func TestNotesSayWhatWasLeftOut(t *testing.T) {
	got := read("Sales\nid,n,n\n1,2,3\n2,2,3\nTotal,4,6\n").Notes()
	want := "[The header is on line 2; what is above it was left out. 2 columns are named \"n\"; they were numbered in order. " +
		"The totals or averages on line 5 were left out.]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestReadErrorIsNotTakenForTheEnd(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("a,b\n1,2\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := table.ReadCSV(broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// endless repeats a text for ever, so that a reader which does not give up never returns.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e)+1)), nil
}

func TestLimits(t *testing.T) {
	after := func(start string, rest endless) io.Reader { return io.MultiReader(strings.NewReader(start), rest) }
	rows := "a,b\n" + strings.Repeat("x,y\n", 20)
	for want, r := range map[string]io.Reader{
		"line 1…20000 columns":            strings.NewReader(strings.Repeat("a,", 20_001) + "\n"),
		"line 22…1 MiB":                   strings.NewReader(rows + "x," + strings.Repeat("y", 1<<20+1)),
		"line 22…16 MiB…never closes":     after(rows+"x,\"", "y\n"),
		"row is longer…16 MiB":            endless("a"),
		"expands past…200 times…as plain": strings.NewReader(gzipped(rows) + strings.Repeat(gzipped(strings.Repeat("x,"+strings.Repeat("y", 1<<18)+"\n", 4)), 100)),
	} {
		tabletest.Want(t, "error: "+want)(table.ReadCSV(r))
	}
}

// The records are repeated until they span several blocks.
func TestAgreesWithEncodingCSV(t *testing.T) {
	cell := rapid.Custom(func(t *rapid.T) string {
		return "x" + rapid.StringOfN(rapid.RuneFrom([]rune("a1é\",;\t\n ")), 0, 200, -1).Draw(t, "cell")
	})
	proptest.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 5).Draw(t, "records")
		repeats := rapid.SampledFrom([]int{1, 1, 1, 1, 3000}).Draw(t, "repeats")
		var body strings.Builder
		w := csv.NewWriter(&body)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		must(0, w.WriteAll(records))
		text := strings.ReplaceAll("a,b,c\n", ",", string(w.Comma)) + strings.Repeat(body.String(), repeats)

		got := read(text)
		if got.Len() != repeats*len(records) {
			t.Fatalf("got %d rows", got.Len())
		}
		line := 2
		for row := range got.Len() {
			if where := got.Where(row); where != fmt.Sprint("line ", line) {
				t.Fatalf("row %d is at %s, not line %d", row, where, line)
			}
			line++
			for i, c := range got.Columns() {
				want := records[row%len(records)][i]
				if line += strings.Count(want, "\n"); c.Text(row) != want {
					t.Fatalf("row %d: got %q, want %q", row, c.Text(row), want)
				}
			}
		}
	})
}

func FuzzReadCSV(f *testing.F) {
	for _, c := range append(layouts, forms...) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := table.ReadCSV(strings.NewReader(text)); err == nil {
			tabletest.Exercise(t, got)
		}
	})
}
