package chart

// Style changes how a series, a mark or a reference line looks. Every [Role]
// and [Trait] is one.
type Style interface {
	apply(*look)
}

// Role chooses a colour by what it means. A series with no role takes the next
// colour that the figure has not used.
type Role int

// The roles. Their colours can be told apart by colour-blind readers, and read
// on light and dark pages.
const (
	Neutral Role = iota + 1 // grey: training rows, baselines, context
	Batch                   // blue: the new rows
	Good                    // green: accepted, trusted
	Warning                 // amber: undecided, near a limit
	Bad                     // vermilion: rejected, untrusted
)

// Trait is a [Style] other than colour.
type Trait int

// The traits.
const (
	Dashed Trait = 1 << iota // a line is dashed
	Dots                     // a line has a dot at each point
	Steps                    // a line holds each value until the next x, as a histogram does
	Filled                   // the area under a line is shaded
	Values                   // each bar or point is labelled with its value
)

// Roles colours each bar or point of a series by its own role.
func Roles(roles ...Role) Style { return styleFunc(func(l *look) { l.roles = roles }) }

// Labels writes a text of its own beside each bar or point of a series. An
// empty text writes nothing.
func Labels(texts ...string) Style { return styleFunc(func(l *look) { l.labels = texts }) }

// look is the sum of some styles.
type look struct {
	role   Role
	traits Trait
	roles  []Role
	labels []string
}

type styleFunc func(*look)

func (fn styleFunc) apply(l *look) { fn(l) }
func (r Role) apply(l *look)       { l.role = r }
func (t Trait) apply(l *look)      { l.traits |= t }

func (l look) has(t Trait) bool { return l.traits&t != 0 }

func lookOf(styles []Style) look {
	var l look
	for _, s := range styles {
		if s != nil {
			s.apply(&l)
		}
	}
	return l
}

// A picture cannot follow the page's theme, so its text is the one grey that has
// a contrast above 4:1 on both white and JupyterLab's near-black.
const (
	ink         = "#787878"
	gridOpacity = 0.2
)

// The colours are from Okabe and Ito's palette, with a grey in place of black.
var (
	roleColours = map[Role]string{
		Neutral: "#999999", Batch: "#0072B2", Good: "#009E73", Warning: "#E69F00", Bad: "#D55E00",
	}
	// Those that suggest a judgement come late.
	seriesColours = []string{"#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#009E73", "#D55E00", "#999999"}
)

// colours returns the colour of each series. Series that share a name and have
// no role share a colour, as they share an entry in the legend.
func colours(all []series) []string {
	uses := map[string]int{}
	for _, s := range all {
		uses[roleColours[s.role]]++
	}
	byName := map[string]string{}
	result := make([]string, len(all))
	for i, s := range all {
		colour, chosen := roleColours[s.role]
		switch {
		case chosen:
		case s.kind == mark:
			result[i] = ink
			continue
		case s.name != "" && byName[s.name] != "":
			colour = byName[s.name]
		default:
			colour = seriesColours[0]
			for _, candidate := range seriesColours {
				if uses[candidate] < uses[colour] {
					colour = candidate
				}
			}
			uses[colour]++
		}
		result[i], byName[s.name] = colour, colour
	}
	return result
}
