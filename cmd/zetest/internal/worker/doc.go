// Package worker runs jobs in a child process. Broken drivers abort, crash and
// hang, and the first zeInit of a process is final, so the main process never loads one.
//
// A [Job] is a value that both processes know. The main process calls it through a [Client],
// which owns the deadline and replaces a worker that has died. The worker gives each job a
// [Handler], and passes those to [Serve]. Package stack adds devices and their health.
package worker
