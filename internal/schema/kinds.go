package schema

import (
	"math/big"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// kinds is a set of JSON types. Numbers are split in two, so that sets meet and join bit by bit.
type kinds uint8

const (
	kindString kinds = 1 << iota
	kindInteger
	kindFraction
	kindBoolean
	kindArray
	kindObject
	kindNull

	kindNumber    = kindInteger | kindFraction
	kindContainer = kindArray | kindObject
	kindAny       = kindNull<<1 - 1
)

type kindName struct {
	kinds  kinds
	name   string
	phrase diag.Text
}

// Number stands before integer, which it includes.
var kindNames = []kindName{
	{kindString, "string", diag.T("a string", "字符串")},
	{kindNumber, "number", diag.T("a number", "数字")},
	{kindInteger, "integer", diag.T("an integer", "整数")},
	{kindBoolean, "boolean", diag.T("true or false", "布尔值（true 或 false）")},
	{kindArray, "array", diag.T("an array", "数组")},
	{kindObject, "object", diag.T("an object", "对象")},
	{kindNull, "null", diag.T("null", "空值（null）")},
}

// kindsNamed reads the names of a type keyword. With no known name it allows anything.
func kindsNamed(names ...string) (k kinds) {
	for _, name := range names {
		for _, known := range kindNames {
			if known.name == name {
				k |= known.kinds
			}
		}
	}
	if k == 0 {
		return kindAny
	}
	return k
}

func kindsOf(values []*document.Value) (k kinds) {
	for _, v := range values {
		k |= kindOf(v)
	}
	return k
}

func kindOf(v *document.Value) kinds {
	switch v.Type() {
	case document.String:
		return kindString
	case document.Bool:
		return kindBoolean
	case document.Array:
		return kindArray
	case document.Object:
		return kindObject
	case document.Number:
		if !strings.ContainsAny(v.Text, ".eE") {
			return kindInteger
		}
		if !strings.ContainsAny(v.Text, "eE") && !strings.HasSuffix(v.Text, "0") {
			return kindFraction
		}
		if exact, ok := new(big.Rat).SetString(v.Text); ok && exact.IsInt() {
			return kindInteger
		}
		return kindFraction
	default:
		return kindNull
	}
}

func (k kinds) has(other kinds) bool { return k&other != 0 }

func (k kinds) names() (names []kindName) {
	for _, known := range kindNames {
		if k.has(known.kinds) && (known.kinds != kindNumber || k.has(kindFraction)) {
			names = append(names, known)
			k &^= known.kinds
		}
	}
	return names
}

func (k kinds) phrase() diag.Text {
	names := k.names()
	phrase := names[0].phrase
	for _, next := range names[1:] {
		phrase = diag.T("%s or %s", "%s或%s", phrase, next.phrase)
	}
	return phrase
}
