package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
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
	choices = append(choices, "[q]uit")
	restore, err := term.MakeRaw(int(a.In.Fd()))
	if err != nil {
		return 0, err
	}
	discardInput(a.In)
	fmt.Fprint(a.W, "\r\n"+a.paint(bold, strings.Join(choices, "  "))+" ")
	key, err := readKey(a.In, choices)
	// So does the rest of a word that was typed out.
	discardInput(a.In)
	err = errors.Join(err, term.Restore(int(a.In.Fd()), restore))
	fmt.Fprintf(a.W, "%c\n", key)
	return key, err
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
		if unfinished = ""; strings.HasPrefix(typed, escape) && (typed == escape+"o" || strings.Trim(typed, escape+"[0123456789;") == "") {
			unfinished = typed
		}
		for _, choice := range choices {
			key := choice[strings.IndexByte(choice, '[')+1]
			if typed == string(key) || typed == strings.NewReplacer("[", "", "]", "").Replace(choice) {
				return key, nil
			}
		}
	}
}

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
