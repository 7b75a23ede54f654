package ceiling

// Status is the decision on a batch.
type Status string

// The statuses.
const (
	Accepted  Status = "accepted"
	Rejected  Status = "rejected"
	Undecided Status = "undecided"
)

// A Verdict is a ceiling, with what labels and the limit make of it.
type Verdict struct {
	Ceiling
	Status   Status
	Estimate float64
	Observed *Observed
	Trusted  Trusted
}

// Decide weighs a ceiling, and any labels that the batch has, against the limit.
func Decide(c *Ceiling, labelled Labelled, clustering float64, s Settings) *Verdict {
	// Under 100 rows, chance alone often gives a growth of 2.
	const fewRows, chanceGrowth = 100, 2.5
	v := &Verdict{Ceiling: *c, Estimate: c.Estimate()}
	if labelled.Rows > 0 {
		v.observe(labelled, clustering, s)
	}
	charged, most := c.Terms.Loss(charges...), s.Limit*s.Limit
	switch {
	case v.Refuted():
		v.Status = Rejected
	case v.Value() <= s.Limit:
		v.Status, v.Trusted = Accepted, Trusted{NoCut, c.Rows - c.Far, v.Value()}
	case c.Rows < fewRows && c.Far == 0 && c.Growth < chanceGrowth && c.Estimate()*c.Estimate()+charged <= most:
		v.Status = Undecided // only the noise of so few rows takes it over the limit
	case c.Shifted || c.Far > 0 || v.Estimate > s.Limit || charged > most:
		v.Status = Rejected
	default:
		v.Status = Undecided
	}
	return v
}
