// Package tdsnb answers one question about a regression model and a batch of new
// rows without labels: can I trust the model on these rows?
//
// There are four verbs.
//
//	model, err := tdsnb.Learn(train, "price") // labelled rows
//	verdict, err := tdsnb.Test(model, batch)  // new rows: a ceiling on the error, or a rejection
//	why, err := tdsnb.Explain(verdict)        // which columns, which rows, how much
//	err = tdsnb.Plot(why)                     // also takes a model, a verdict, a timeline
//
// Rows come in tables from package [table], and columns match by name. Every
// option is optional. Errors of prediction are root mean squares, unless [WithMetric]
// says otherwise. Bad input gives an error that names its cause; a rejection is a verdict,
// not an error. The same input and seed give the same result on any number of cores.
//
// Results print as plain sentences, and their Show methods draw a card in a GoNB
// notebook. There, Learn and Test remember their results from cell to cell.
//
// A ceiling assumes that the same inputs still give the same outcomes. No test of
// unlabelled rows can check that, and about fifty labels can; see [Verdict.ToLabel].
package tdsnb
