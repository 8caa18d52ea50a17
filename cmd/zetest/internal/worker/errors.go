package worker

import (
	"encoding/json"
	"errors"
)

// ErrorKind is a sentinel or a type of error that can cross the pipe.
type ErrorKind struct {
	// encode gives nil unless the error is of this kind.
	encode func(error) json.RawMessage
	decode func(json.RawMessage) error
}

// Sentinel is the kind that [errors.Is] finds.
func Sentinel(sentinel error) ErrorKind {
	encode := func(err error) json.RawMessage {
		if !errors.Is(err, sentinel) {
			return nil
		}
		return json.RawMessage("true")
	}
	return ErrorKind{encode: encode, decode: func(json.RawMessage) error { return sentinel }}
}

// Typed is the kind that [errors.As] finds, for a type that survives JSON.
func Typed[E error]() ErrorKind {
	same := func(err E) E { return err }
	return Converted(same, same)
}

// Converted is Typed for an error that must first become plain data, such as one that holds another.
func Converted[E error, Data any](toData func(E) Data, fromData func(Data) E) ErrorKind {
	encode := func(err error) json.RawMessage {
		typed, found := errors.AsType[E](err)
		if !found {
			return nil
		}
		encoded, _ := json.Marshal(toData(typed)) // at worst the type is lost, and the text remains
		return encoded
	}
	decode := func(encoded json.RawMessage) error {
		var data Data
		if err := json.Unmarshal(encoded, &data); err != nil {
			return err
		}
		return fromData(data)
	}
	return ErrorKind{encode: encode, decode: decode}
}

// sentError is an error on the pipe.
type sentError struct {
	Text string
	// Causes are by their place in the job's list of kinds. Both processes run the same binary.
	Causes map[int]json.RawMessage
}

func send(err error, kinds []ErrorKind) *sentError {
	if err == nil {
		return nil
	}
	sent := &sentError{Text: err.Error(), Causes: map[int]json.RawMessage{}}
	for i, kind := range kinds {
		if encoded := kind.encode(err); encoded != nil {
			sent.Causes[i] = encoded
		}
	}
	return sent
}

func (s *sentError) restore(kinds []ErrorKind) error {
	if s == nil {
		return nil
	}
	received := &receivedError{text: s.Text}
	for i, kind := range kinds {
		if encoded, found := s.Causes[i]; found {
			received.causes = append(received.causes, kind.decode(encoded))
		}
	}
	return received
}

// receivedError is a job's error in the main process.
type receivedError struct {
	text   string
	causes []error
}

func (e *receivedError) Error() string   { return e.text }
func (e *receivedError) Unwrap() []error { return e.causes }
