package casefile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// The library's decoder forgets where each value stood, and refuses an integer past int64. Its parser does neither.

// A value is one in a TOML document, with what a message about it needs.
type value struct {
	kind unstable.Kind
	line int
	// key is the one that it, or the list that holds it, is given for.
	key string
	// text is a string's contents, or how any other single value is spelled.
	text string
	// items are a list's elements, or a table's entries in their order.
	items []*value
}

// lineError is what is wrong with a case, and where. Line 0 is the whole file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }
func (e *lineError) Unwrap() error { return e.err }

func (v *value) errorf(format string, args ...any) error {
	return &lineError{line: v.line, err: fmt.Errorf(format, args...)}
}

// entry is nil for a key that the table does not have.
func (v *value) entry(key string) *value {
	i := slices.IndexFunc(v.items, func(entry *value) bool { return entry.key == key })
	if i < 0 {
		return nil
	}
	return v.items[i]
}

// A treeBuilder makes values of what the parser gives.
type treeBuilder struct {
	parser unstable.Parser
	// line is the one at offset. The parser only moves forward.
	line, offset int
	// keys counts those so far, headings included.
	keys int
}

// parseTOML gives the document as a table. A "[[list]]" of tables looks just as if it were written inline.
// It does not look for a key that is given twice: see [value.allowOnly].
func parseTOML(text []byte) (*value, error) {
	b := &treeBuilder{line: 1}
	b.parser.Reset(text)
	document := &value{kind: unstable.InlineTable}
	current := document
	lists := map[string]*value{}
	for b.keys <= mostKeys && b.parser.NextExpression() {
		expression := b.parser.Expression()
		if expression.Kind == unstable.KeyValue {
			current.items = append(current.items, b.entry(expression))
			continue
		}
		key := b.key(expression)
		current = &value{kind: unstable.InlineTable, line: b.line, key: key}
		if expression.Kind == unstable.Table {
			document.items = append(document.items, current)
			continue
		}
		// "[[argument.fields]]" belongs to the latest argument.
		parent := document
		if outer, inner, dotted := strings.Cut(key, "."); dotted && lists[outer] != nil {
			parent = lists[outer].items[len(lists[outer].items)-1]
			current.key = inner
		}
		list := lists[key]
		if list == nil || !slices.Contains(parent.items, list) {
			list = &value{kind: unstable.Array, line: b.line, key: current.key}
			lists[key] = list
			parent.items = append(parent.items, list)
		}
		list.items = append(list.items, current)
	}
	if b.keys > mostKeys {
		return nil, fmt.Errorf("it has more than the limit of %d keys", mostKeys)
	}
	return document, b.syntaxError()
}

func (b *treeBuilder) syntaxError() error {
	bad, isSyntax := errors.AsType[*unstable.ParserError](b.parser.Error())
	if !isSyntax {
		return b.parser.Error()
	}
	position := b.parser.Shape(b.parser.Range(bad.Highlight)).Start
	message := bad.Message
	// The library names only the first byte of a curly quote or a no-break space, as if that were the character.
	if character, size := utf8.DecodeRune(b.parser.Data()[position.Offset:]); size > 1 {
		message = fmt.Sprintf("unexpected character %#U; type it again in plain ASCII", character)
	}
	err := fmt.Errorf("not valid TOML at column %d: %s", position.Column, message)
	return &lineError{line: position.Line, err: err}
}

// moveTo updates the line. A list has no place of its own, and so stays on the line of what came before it.
func (b *treeBuilder) moveTo(node *unstable.Node) {
	offset := int(node.Raw.Offset)
	if offset > b.offset {
		b.line += bytes.Count(b.parser.Data()[b.offset:offset], []byte("\n"))
		b.offset = offset
	}
}

func (b *treeBuilder) key(node *unstable.Node) string {
	b.keys++
	var parts []string
	for keys := node.Key(); keys.Next(); {
		b.moveTo(keys.Node())
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, ".")
}

func (b *treeBuilder) entry(keyValue *unstable.Node) *value {
	return b.value(b.key(keyValue), keyValue.Value())
}

func (b *treeBuilder) value(key string, node *unstable.Node) *value {
	b.moveTo(node)
	v := &value{kind: node.Kind, line: b.line, key: key, text: string(node.Data)}
	for children := node.Children(); children.Next(); {
		if node.Kind == unstable.InlineTable {
			v.items = append(v.items, b.entry(children.Node()))
		} else {
			v.items = append(v.items, b.value(key, children.Node()))
		}
	}
	return v
}
