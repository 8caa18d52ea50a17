package worker

import (
	"context"
	"encoding/json"
	"errors"
)

// Job names a function that runs in a worker. Its input and output travel as JSON.
type Job[In, Out any] struct {
	Name string
	// Errors are those that [errors.Is] and [errors.As] still find in the main process.
	// Of any other, only the text arrives.
	Errors []ErrorKind
}

// Call runs the job in the client's worker, and starts one if there is none.
// The job's output arrives even beside its error. After a [*Crash] or the context's error, the worker is gone.
func (j Job[In, Out]) Call(ctx context.Context, client *Client, in In, watch Watch) (Out, error) {
	var out Out
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	answer, err := client.exchange(ctx, request{Job: j.Name, Input: input}, watch)
	if err != nil {
		return out, err
	}
	if answer.Output != nil {
		if err := json.Unmarshal(answer.Output, &out); err != nil {
			return out, err
		}
	}
	return out, answer.Error.restore(j.Errors)
}

// Handler is a job together with the function that does it.
type Handler struct {
	name string
	run  func(task *Task, input json.RawMessage) reply
}

// Handle gives the job its function, for [Serve].
func (j Job[In, Out]) Handle(do func(*Task, In) (Out, error)) Handler {
	run := func(task *Task, input json.RawMessage) reply {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return reply{Error: send(err, nil)}
		}
		out, jobErr := do(task, in)
		output, marshalErr := json.Marshal(out)
		return reply{Output: output, Error: send(errors.Join(jobErr, marshalErr), j.Errors)}
	}
	return Handler{name: j.Name, run: run}
}
