package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/stile/stile/internal/format/report"
)

// Quit is the key that every question accepts. Ctrl-C, Ctrl-D and a closed
// terminal stand for it.
const Quit = 'q'

// Asker puts questions to the person at a terminal.
type Asker struct {
	In *os.File
	Printer
}

// Key offers choices such as "[a]pprove", and returns the letter of the one
// chosen. What was typed before the question counts for nothing, so that no
// gate is decided by a keystroke meant for the one before.
func (a Asker) Key(choices ...string) (byte, error) {
	fmt.Fprintln(a.W)
	key, err := a.prompt("", choices)
	fmt.Fprintf(a.W, "%c\n", key)
	return key, err
}

// prompt prints choices after a remark, and leaves the cursor there when one is chosen.
func (a Asker) prompt(remark string, choices []string) (byte, error) {
	choices = append(slices.Clip(choices), "[q]uit")
	restore, err := term.MakeRaw(int(a.In.Fd()))
	if err != nil {
		return 0, err
	}
	discardInput(a.In)
	fmt.Fprint(a.W, a.paint(yellow, remark)+a.paint(bold, strings.Join(choices, "  "))+" ")
	key, err := readKey(a.In, choices)
	// So does the rest of a word that was typed out.
	discardInput(a.In)
	return key, errors.Join(err, term.Restore(int(a.In.Fd()), restore))
}

// readKey waits for one of the choices. An arrow key ends in a letter, and a
// paste holds many, so only a key or a choice's word that arrives alone counts.
func readKey(in io.Reader, choices []string) (byte, error) {
	const ctrlC, ctrlD, escape = "\x03", "\x04", "\x1b"
	unfinished := ""
	for buffer := make([]byte, 256); ; {
		n, err := in.Read(buffer)
		typed := unfinished + strings.ToLower(strings.TrimSpace(string(buffer[:n])))
		if errors.Is(err, io.EOF) || strings.ContainsAny(typed, ctrlC+ctrlD) {
			return Quit, nil
		} else if err != nil {
			return Quit, err
		}
		// A slow line can deliver a key's sequence in pieces.
		unfinished = ""
		if strings.HasPrefix(typed, escape) && (typed == escape+"o" || strings.Trim(typed, escape+"[0123456789;") == "") {
			unfinished = typed
		}
		for _, choice := range choices {
			if choice == more && string(buffer[:n]) == " " {
				return moreKey, nil
			}
			key := keyOf(choice)
			if typed == string(key) || typed == strings.NewReplacer("[", "", "]", "").Replace(choice) {
				return key, nil
			}
		}
	}
}

func keyOf(choice string) byte { return choice[strings.IndexByte(choice, '[')+1] }

// Line asks for a line of text.
func (a Asker) Line(prompt string) (string, error) {
	fmt.Fprint(a.W, a.paint(bold, prompt)+" ")
	var line []byte
	// One byte at a time, to leave what follows the line for the next question.
	for typed := make([]byte, 1); ; line = append(line, typed[0]) {
		if _, err := a.In.Read(typed); errors.Is(err, io.EOF) || typed[0] == '\n' {
			return strings.TrimSpace(string(line)), nil
		} else if err != nil {
			return "", err
		}
	}
}

// Edit asks for a line of text, which starts as the text given. Ctrl-C cancels,
// and gives "".
func (a Asker) Edit(prompt, text string) (string, error) {
	a.line(cell{prompt, bold})
	restore, err := term.MakeRaw(int(a.In.Fd()))
	if err != nil {
		return "", err
	}
	// The editor has no way to be given a text but to have it typed.
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{io.MultiReader(strings.NewReader(report.Line(text)), a.In), a.W}, "> ")
	if width, height, err := term.GetSize(int(a.In.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // it only redraws, and there is nothing to draw yet
	}
	line, err := editor.ReadLine()
	if errors.Is(err, io.EOF) {
		line, err = "", nil
		fmt.Fprint(a.W, "\r\n")
	}
	return strings.TrimSpace(line), errors.Join(err, term.Restore(int(a.In.Fd()), restore))
}
