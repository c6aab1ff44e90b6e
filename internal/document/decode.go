package document

import (
	"encoding"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"tct/internal/diag"
)

// Decode fills the struct that into points to from a value of this file, by its json tags.
// Unlike a JSON decoder it keeps places: a field of type *Value gets the value itself, null included,
// a *Value field tagged `document:"self"` gets the whole object, and an unknown key or a wrong type
// is an error with its line. Any scalar fills a string as it was typed, and one item fills a list.
func (f *File) Decode(v *Value, into any) error {
	return f.decode(v, "", reflect.ValueOf(into).Elem())
}

var (
	valueType    = reflect.TypeFor[*Value]()
	durationType = reflect.TypeFor[time.Duration]()
)

func (f *File) decode(v *Value, key string, target reflect.Value) error {
	if target.Type() == valueType {
		target.Set(reflect.ValueOf(v))
		return nil
	}
	if v.Type() == Unset || v.Kind == Null {
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return f.decode(v, key, target.Elem())
	case reflect.Slice:
		return f.decodeList(v, key, target)
	default:
	}
	if text, ok := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr()); ok {
		if err := text.UnmarshalText([]byte(v.Plain())); err != nil {
			return f.Error(v, diag.T("%q: %v", "%q：%v", key, err))
		}
		return nil
	}
	var want diag.Text
	switch kind := target.Kind(); {
	case kind != reflect.Struct && kind != reflect.Map:
		want = setScalar(v, target)
	case v.Kind != Object:
		want = diag.T("an object of keys and values", "由键和值组成的对象")
	case kind == reflect.Struct:
		return f.decodeStruct(v, target)
	default:
		return f.decodeMap(v, target)
	}
	if want.IsZero() {
		return nil
	}
	subject := diag.Plain(strconv.Quote(key))
	if key == "" {
		subject = diag.T("this", "此处")
	}
	return f.Error(v, diag.T("%s must be %s, not %s", "%s 必须是%s，而不是 %s", subject, want, diag.Clip(v.String(), 60)))
}

// setScalar returns what was wanted if v does not fit.
func setScalar(v *Value, target reflect.Value) (want diag.Text) {
	switch {
	case target.Type() == durationType:
		duration, err := time.ParseDuration(v.Text)
		if err != nil || duration < 0 {
			return diag.T(`a time with a unit, such as "30s" or "250ms"`, `带单位的时长（如 "30s" 或 "250ms"）`)
		}
		target.SetInt(int64(duration))
	case target.Kind() == reflect.String:
		if v.Kind == Array || v.Kind == Object {
			return diag.T("text", "文本")
		}
		target.SetString(v.Text)
	case target.Kind() == reflect.Bool:
		if v.Kind != Bool {
			return diag.T("true or false", " true 或 false")
		}
		target.SetBool(v.Is(true))
	case target.CanInt():
		number, err := strconv.ParseInt(v.Text, 10, 64)
		if err != nil {
			return diag.T("a whole number", "整数")
		}
		target.SetInt(number)
	default:
		number, err := strconv.ParseFloat(v.Text, 64)
		if err != nil || v.Kind != Number {
			return diag.T("a number", "数字")
		}
		target.SetFloat(number)
	}
	return want
}

func (f *File) decodeList(v *Value, key string, target reflect.Value) error {
	items := v.oneOrMany()
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if item.Kind == Null && target.Type().Elem() != valueType {
			return f.Error(item, diag.T("this item of the list is empty", "列表的这一项为空"))
		}
		if err := f.decode(item, key, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) decodeMap(v *Value, target reflect.Value) error {
	target.Set(reflect.MakeMapWithSize(target.Type(), len(v.Members)))
	for _, member := range v.Members {
		item := reflect.New(target.Type().Elem()).Elem()
		if err := f.decode(member.Value, member.Key, item); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(member.Key), item)
	}
	return nil
}

func (f *File) decodeStruct(v *Value, target reflect.Value) error {
	layout := layoutOf(target.Type())
	if layout.self != nil {
		target.FieldByIndex(layout.self).Set(reflect.ValueOf(v))
	}
	for _, member := range v.Members {
		index, known := layout.fields[member.Key]
		if !known {
			hint := diag.DidYouMean(diag.Near(member.Key, layout.keys))
			if hint.IsZero() {
				hint = diag.T("The keys here are %s.", "此处可用的键有 %s。", diag.List(layout.keys, ", ", "、"))
			}
			return f.ErrorAt(member.KeySpan.Start, diag.T("unknown key %q.", "未知的键 %q。", member.Key).Then(hint))
		}
		if err := f.decode(member.Value, member.Key, target.FieldByIndex(index)); err != nil {
			return err
		}
	}
	return nil
}

type layout struct {
	keys   []string
	fields map[string][]int
	self   []int
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if cached, ok := layouts.Load(t); ok {
		return cached.(*layout)
	}
	l := &layout{fields: map[string][]int{}}
	for _, field := range reflect.VisibleFields(t) {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Tag.Get("document") == "self":
			l.self = field.Index
		case key != "" && key != "-":
			l.keys, l.fields[key] = append(l.keys, key), field.Index
		}
	}
	layouts.Store(t, l)
	return l
}
