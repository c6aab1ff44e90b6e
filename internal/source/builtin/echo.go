package builtin

import (
	"context"

	"tct/internal/registry"
)

type echoArgs struct {
	Message string `json:"message" jsonschema:"required" jsonschema_description:"The text to return."`
}

func echo() *source {
	return &source{
		id: "echo", title: "Echo", icon: "speech", keywords: []string{"回显"},
		description: "Returns what it is given, to check that a call gets through intact.",
		methods: []method{define("echo", "Return the message unchanged.",
			func(_ context.Context, _ registry.Call, args echoArgs) (any, error) { return args.Message, nil })},
	}
}
