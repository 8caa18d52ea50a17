package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// WriteSavedJSON writes a document from its text, which keeps the fields that this release does not know.
func WriteSavedJSON(w io.Writer, saved json.RawMessage) error { return writeJSON(w, saved) }

// writeJSON takes a document, or the text of one.
func writeJSON[Document any](w io.Writer, document Document) error {
	var indented strings.Builder
	encoder := json.NewEncoder(&indented)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeUnprintable(indented.String()))
	return err
}

// escapeUnprintable spells out the control and direction characters that JSON allows in a string.
func escapeUnprintable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsGraphic(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
