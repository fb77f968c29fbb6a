// Package simulation holds only tests. They run package core on a fake clock and a store in memory,
// with model reconcilers in a model world, while the store, the events and the processes fail.
//
// A seed fixes the scenario: the clusters' modes, the rate of each fault, and every edit with its
// time. It does not fix which call a fault hits, because goroutines that wake at the same instant
// run in any order, and core draws its own jitter. So a seed's failure may need -count to come
// again, and each failure prints the history of the record that it concerns.
package simulation
