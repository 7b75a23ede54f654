// Package datasets holds four real tables, and generators that apply a known
// shift to any table.
//
// [Flights], [Concrete], [Ames] and [Deliveries] are embedded, and each is
// parsed when it is first asked for. [All] lists them with their targets,
// credits and licences.
//
// # Shifts that keep y given x
//
// [Tilt], [KeepRange], [SplitRange] and [Withhold] only choose rows, by one
// column, and keep them in order. If that column is one of the model's inputs,
// the same inputs still give the same outcomes. Choosing by the target, or by a
// column that the model does not see, gives no such promise.
//
// # Shifts that do not
//
// [Rescale], [Move], [Spike], [Shuffle] and [Blank] rewrite an input and leave
// the target alone, as a fault in a data pipeline would. [ChangeTarget] does the
// reverse, so nothing but labels can reveal it.
//
// A generator never changes the table that it is given, and the same arguments
// give the same result. Shares and quantiles run from 0 to 1. A standard
// deviation is that of the column's filled cells in the table given, dividing by
// their number.
package datasets
