package schema

import (
	"maps"
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
)

// rename gives aliased arguments their declared names, and returns the faults of those given under two.
func (c *Checked) rename(root *node, aliases map[string]string) (clashes faults) {
	if len(aliases) == 0 {
		return nil
	}
	for i, member := range c.Arguments.Members {
		target, ok := aliases[member.Key]
		if !ok || target == member.Key || declares(root.flat, member.Key) {
			continue
		}
		path := document.Pointer("", member.Key)
		if c.Arguments.Get(target) != nil {
			clashes = clashes.add(path, faults{{say: func(name diag.Text) diag.Text {
				return diag.T("%s is another name for %q, which is also given. Keep one of them.",
					"%s 是 %q 的别名，两者都已给出。请只保留一个。", name, target)
			}}})
			continue
		}
		c.Arguments = document.NewObject(slices.Clone(c.Arguments.Members)...)
		c.Arguments.Members[i].Key = target
		c.Coercions = append(c.Coercions, Coercion{Path: path, From: member.Value, To: member.Value, RenamedTo: target})
	}
	return clashes
}

// undeclared finds the keys that pass only because the schema does not forbid them.
func (r *run) undeclared(rules []*node, v *document.Value, top bool) (found faults) {
	var parts []*node
	for _, rule := range rules {
		parts = r.applying(parts, rule, v)
	}
	listed := r.listsKeys(parts, v, top)
	var buffer [4]*node
	for at, child := range children(v) {
		own := r.childNodesOf(buffer[:0], parts, at)
		described := slices.ContainsFunc(own, func(n *node) bool { return n != anything })
		switch {
		case found.full():
			return found
		case described && kindOf(child).has(kindContainer):
			if inner := r.undeclared(own, child, false); inner != nil {
				found = found.add(at.pointer(), inner)
			}
		case !described && listed && !declares(parts, at.key) && !requires(parts, at.key):
			found = found.add(at.pointer(), undeclaredKey(parts, v, at.key))
		}
	}
	return found
}

// listsKeys reports whether the parts are meant to name all of an object's keys.
// Empty properties mean no parameters at the top, and a free-form object further down.
func (r *run) listsKeys(parts []*node, v *document.Value, top bool) (listed bool) {
	for _, part := range parts {
		unsettled := slices.ContainsFunc(part.unions, func(u union) bool { return r.checkUnion(u, v) != nil })
		if unsettled || part.unevaluatedMembers != nil {
			return false
		}
		listed = listed || len(part.properties) > 0 || top && part.properties != nil && part.otherMembers == nil
	}
	return listed && v.Kind == document.Object
}

func undeclaredKey(parts []*node, object *document.Value, key string) faults {
	parts = slices.Clone(parts)
	return faults{{say: func(name diag.Text) diag.Text {
		return diag.T("%s is not in the schema, and is passed on as it is.", "%s 不在 schema 中，将原样传递。", name).
			Then(suggestKey(parts, object, key))
	}}}
}

func unknownKey(parts []*node, object *document.Value, key string) faults {
	return faults{{say: func(name diag.Text) diag.Text {
		advice := suggestKey(parts, object, key)
		if known := declaredKeys(parts); advice.IsZero() && known != nil {
			advice = diag.T("Remove it; the known keys are %s.", "请删除它；可用的键有 %s。", diag.List(known, ", ", "、"))
		} else if advice.IsZero() {
			advice = diag.T("Remove it.", "请删除它。")
		}
		return diag.T("%s is not in the schema, which allows no others.", "%s 不在 schema 中，且 schema 不允许其他键。", name).Then(advice)
	}}}
}

func missingKey(n *node, object *document.Value, key string) faults {
	return faults{{missing: key, say: func(name diag.Text) diag.Text {
		advice := diag.T("Add it.", "请补上。")
		if rule := n.properties[key]; rule != nil && rule.kinds != kindAny && rule.kinds != 0 {
			advice = diag.T("Give it as %s.", "请提供%s。", rule.kinds.phrase())
		}
		strays := slices.DeleteFunc(object.Keys(), func(given string) bool { return declares(n.flat, given) })
		if near := diag.Near(key, strays); near != nil && n.properties != nil {
			advice = diag.T("Is %q a misspelling of it?", "%q 是否为它的误写？", diag.Clip(near[0], shownBytes))
		}
		return diag.T("%s is required but missing.", "%s 为必填项，但未提供。", name).Then(advice)
	}}}
}

func badKey(cause fault) faults {
	return faults{{say: func(name diag.Text) diag.Text {
		return diag.T("%s has a name that is not allowed.", "%s 的名称不符合要求。", name).Then(cause.say(diag.T("The name", "该名称")))
	}}}
}

func declaredKeys(parts []*node) (keys []string) {
	for _, part := range parts {
		keys = slices.AppendSeq(keys, maps.Keys(part.properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// suggestKey offers the near keys that the object does not have yet.
func suggestKey(parts []*node, object *document.Value, key string) diag.Text {
	near := diag.Near(key, declaredKeys(parts))
	return diag.DidYouMean(slices.DeleteFunc(near, func(known string) bool { return object.Get(known) != nil }))
}
