package schema

import (
	"cmp"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// An attempt is a value held against one branch of a union.
type attempt struct {
	branch *node
	value  *document.Value
	faults faults
}

func (r *run) checkUnion(u union, v *document.Value) faults {
	kind, fitting := kindOf(v), 0
	var failed []attempt
	for _, branch := range u.branches {
		if !branch.kinds.has(kind) {
			continue
		}
		if found := r.check(branch, v); found != nil {
			failed = append(failed, attempt{branch, v, found})
		} else if fitting++; !u.exactlyOne {
			break
		}
	}
	switch {
	case fitting == 1:
		return nil
	case fitting > 1:
		return breaks(diag.T("must fit exactly one of the forms under \"oneOf\" and fits %d",
			"应恰好符合 \"oneOf\" 中的一种形式，却符合 %d 种", fitting), v)
	case failed == nil:
		return r.wrongKind(u.kinds(), v)
	case len(failed) == 1:
		return failed[0].faults
	}
	if shared := sharedChoice(failed); shared != nil {
		return shared
	}
	return undecided(likeliest(failed))
}

// sharedChoice handles a value, or a tag in it, that no branch lists: the fault offers the choices of all.
func sharedChoice(failed []attempt) faults {
	for _, first := range failed[0].faults {
		if first.choices == nil || strings.Count(first.path, "/") > 1 {
			continue
		}
		var choices []*document.Value
		agreed, differ := true, false
		for _, a := range failed {
			own := a.faults.at(first.path).choices
			agreed = agreed && own != nil
			differ = differ || !slices.EqualFunc(own, first.choices, (*document.Value).Equal)
			choices = append(choices, own...)
		}
		if agreed && differ {
			return faults(nil).add(first.path, notAChoice(distinct(choices), first.value))
		}
	}
	return nil
}

func distinct(values []*document.Value) (kept []*document.Value) {
	seen := map[string]bool{}
	for _, v := range values {
		if text := v.String(); !seen[text] {
			seen[text], kept = true, append(kept, v)
		}
	}
	return kept
}

// likeliest returns the attempts that the user most likely meant, all equally so: those whose tag
// is right, then those that declare most of the keys given, then those with the fewest faults.
func likeliest(failed []attempt) (best []attempt) {
	var bestRank [4]int
	for _, a := range failed {
		rank := [4]int{3: len(a.faults)}
		for _, f := range a.faults {
			if f.choices != nil && f.path == "" {
				rank[0]++
			} else if f.choices != nil && acceptedElsewhere(failed, f.path) {
				rank[1]++
			}
		}
		for _, member := range a.value.Fields() {
			if declares(a.branch.flat, member.Key) {
				rank[2]--
			}
		}
		switch order := slices.Compare(rank[:], bestRank[:]); {
		case best == nil || order < 0:
			best, bestRank = []attempt{a}, rank
		case order == 0:
			best = append(best, a)
		}
	}
	return best
}

// acceptedElsewhere reports whether some branch declares the member at path and finds no fault with it.
func acceptedElsewhere(failed []attempt, path string) bool {
	steps := document.SplitPointer(path)
	return len(steps) == 1 && slices.ContainsFunc(failed, func(a attempt) bool {
		return a.faults.at(path).say == nil && declares(a.branch.flat, steps[0])
	})
}

// undecided reports on equally likely branches: the places that all of them fault,
// or else the faults of the first, with the keys that would satisfy another.
func undecided(tied []attempt) faults {
	first := tied[0].faults
	common := slices.DeleteFunc(slices.Clone(first), func(f fault) bool {
		return slices.ContainsFunc(tied[1:], func(a attempt) bool { return a.faults.at(f.path).say == nil })
	})
	if len(common) > 0 {
		return common
	}
	var others []string
	for _, a := range tied[1:] {
		if key := a.faults[0].missing; key != "" && !slices.Contains(others, key) {
			others = append(others, key)
		}
	}
	if first[0].missing == "" || others == nil {
		return first
	}
	lead := first[0]
	lead.say = func(name diag.Text) diag.Text {
		return first[0].say(name).Then(diag.T("Or give %s instead.", "也可以改为提供 %s。", diag.List(others, " or ", " 或 ")))
	}
	return faults{lead}.add("", first)
}

// coerceUnion converts the inside of a container for the branch that it is meant for.
// If branches would take it in different readings, it stays as it is.
func (r *run) coerceUnion(u union, v *document.Value) *document.Value {
	if slices.ContainsFunc(u.branches, func(branch *node) bool { return r.valid(branch, v) }) {
		return v
	}
	var reading *document.Value
	var failed []attempt
	for _, branch := range u.branches {
		if !branch.kinds.has(kindOf(v)) {
			continue
		}
		converted := r.coerce(branch, v)
		switch found := r.check(branch, converted); {
		case found != nil:
			failed = append(failed, attempt{branch, converted, found})
		case reading != nil && !reading.Equal(converted):
			return v
		default:
			reading = converted
		}
	}
	if reading == nil && failed != nil {
		return likeliest(failed)[0].value
	}
	return cmp.Or(reading, v)
}
