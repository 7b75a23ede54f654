package words

import "testing"

func TestWording(t *testing.T) {
	ceiling, limit := Apart(6.1501, 6.1499)
	for _, c := range [][2]string{
		{Number(50312.7), "50,300"}, {Number(-0.012345), "-0.0123"}, {Number(0), "0"}, {Number(3e-9), "3e-09"},
		{ceiling, "6.1501"}, {limit, "6.1499"},
		{Count(1, "row"), "1 row"}, {Count(2000, "row"), "2,000 rows"},
		{Percent(0.0004), "0.04%"}, {Percent(0.9999), "99%"}, {Percent(1), "100%"}, {Percent(0.305), "30%"},
		{List([]string{"a", "b", "c"}), "a, b and c"}, {Plain("EWR"), "EWR"}, {Plain("NEAR BAY"), `"NEAR BAY"`},
		{Printable("a\x1b[2Jb\n"), "a\uFFFD[2Jb\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
