package builtin

import (
	"context"
	"errors"
	"sync"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

type method struct {
	name, description string
	async             bool
	input             func() *schema.Schema
	run               func(context.Context, registry.Call) (any, error)
}

// define makes a method of a function. The struct A gives its schema, and receives its arguments.
func define[A any](name, description string, run func(context.Context, registry.Call, A) (any, error)) method {
	input := sync.OnceValue(schemaOf[A])
	return method{name: name, description: description, input: input,
		run: func(ctx context.Context, call registry.Call) (any, error) {
			args, err := decode[A](input(), call.Arguments)
			if err != nil {
				return nil, err
			}
			return run(ctx, call, args)
		}}
}

func (m method) asTask() method {
	m.async = true
	return m
}

func (m method) call(ctx context.Context, call registry.Call) registry.Output {
	result, err := m.run(ctx, call)
	if err != nil {
		return failed(err, call.MaxOutput)
	}
	data := document.Marshal(result)
	if len(data) > call.MaxOutput {
		return registry.TooLarge(call.MaxOutput)
	}
	return registry.Output{Data: data}
}

// errTooLarge lets a method stop as soon as it knows that its result will not fit.
var errTooLarge = errors.New("the result is too large")

// A codedError is a failure with a code other than tool_error.
type codedError struct {
	code    string
	message diag.Text
}

func (e codedError) Error() string { return e.message.EN }

func invalid(message diag.Text) error { return codedError{registry.CodeInvalidArguments, message} }

func failed(err error, maxOutput int) registry.Output {
	if coded, ok := errors.AsType[codedError](err); ok {
		return registry.Fail(coded.code, coded.message)
	}
	switch {
	case errors.Is(err, errTooLarge):
		return registry.TooLarge(maxOutput)
	case errors.Is(err, context.DeadlineExceeded):
		return registry.Fail(registry.CodeTimeout, diag.T("The call ran out of time.", "调用超时。"))
	case errors.Is(err, context.Canceled):
		return registry.Cancelled()
	default:
		return registry.Fail(registry.CodeToolError, diag.From(err))
	}
}
