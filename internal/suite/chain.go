package suite

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"tct/internal/diag"
	"tct/internal/document"
)

// chain runs the steps until one fails that was not meant to.
func (p *play) chain(ctx context.Context) {
	earlier := map[string]*Call{}
	for _, step := range p.c.Steps {
		params, ok := p.substitute(step.Params, earlier)
		if !ok || ctx.Err() != nil {
			return
		}
		if method, _ := p.box.Registry.For(ctx, step.Tool).Terse().Resolve(step.Tool); method != nil {
			p.claim(ctx, method.Name)
		}
		call := &Call{ID: step.ID, Name: step.Tool, Raw: params, StartMs: p.trace.sinceStart()}
		if params.Type() <= document.Null {
			call.Raw = document.NewObject()
		}
		request := p.request()
		request.Name, request.Arguments = step.Tool, params
		call.Result = p.box.RunToEnd(ctx, request)
		p.trace.Turns, earlier[step.ID] = append(p.trace.Turns, &Turn{Calls: []*Call{call}}), call
		if !call.Result.Success && !step.Expect.asksFor(call) {
			p.fail(step.At, diag.T("the step %q ended %s (%s): %s", "步骤 %q 的结果是 %s（%s）：%s", step.ID, call.Result.Status, call.Result.Code, call.Result.Error))
			return
		}
		p.report(diag.T("the step %q", "步骤 %q", step.ID), step.Expect.diff(call))
	}
}

// substitute returns params with each reference replaced. One that leads nowhere fails the case.
func (p *play) substitute(params *document.Value, earlier map[string]*Call) (_ *document.Value, ok bool) {
	if params == nil {
		return nil, true
	}
	copied := document.Value{Kind: params.Kind, Text: params.Text, Items: slices.Clone(params.Items), Members: slices.Clone(params.Members)}
	if params.Kind == document.String {
		first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(params.Text, "$"))
		id, _, _ := strings.Cut(brackets.Replace(strings.TrimPrefix(params.Text, "$")), ".")
		_, amountErr := strconv.Atoi(id) // $5 is text, whatever the steps are called
		if strings.HasPrefix(params.Text, "$") && (unicode.IsLetter(first) || first == '_' || earlier[id] != nil && amountErr != nil) {
			return p.follow(params, earlier)
		}
		copied.Text = strings.ReplaceAll(params.Text, "$$", "$")
	}
	ok = true
	for i := 0; i < len(copied.Items) && ok; i++ {
		copied.Items[i], ok = p.substitute(copied.Items[i], earlier)
	}
	for i := 0; i < len(copied.Members) && ok; i++ {
		copied.Members[i].Value, ok = p.substitute(copied.Members[i].Value, earlier)
	}
	return &copied, ok
}

var brackets = strings.NewReplacer("[", ".", "]", "")

func (p *play) follow(reference *document.Value, earlier map[string]*Call) (*document.Value, bool) {
	steps := strings.Split(brackets.Replace(reference.Text[1:]), ".")
	// An id may hold dots, so the longest one wins.
	for length := len(steps); length > 0; length-- {
		call := earlier[strings.Join(steps[:length], ".")]
		if call == nil {
			continue
		}
		value := call.Data()
		for i := length; i < len(steps); i++ {
			if value.At(steps[i]) == nil {
				p.fail(reference, diag.T("%s leads nowhere: $%s has no %q. It is %s", "%s 无法解析：$%s 中没有 %q。它的值是 %s",
					reference.Text, strings.Join(steps[:i], "."), steps[i], p.show(value)))
				return nil, false
			}
			value = value.At(steps[i])
		}
		return value, true
	}
	p.fail(reference, diag.T("%s leads nowhere: no earlier step has the id %q. Write $$ for a plain $.", "%s 无法解析：之前没有 ID 为 %q 的步骤。普通的 $ 请写成 $$。",
		reference.Text, steps[0]).Then(diag.DidYouMean(diag.Near(steps[0], slices.Sorted(maps.Keys(earlier))))))
	return nil, false
}
