package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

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
	key, err := readKey(a.In, strings.Join(choices, ""))
	// So does the rest of a word that was typed out.
	discardInput(a.In)
	err = errors.Join(err, term.Restore(int(a.In.Fd()), restore))
	fmt.Fprintf(a.W, "%c\n", key)
	return key, err
}

func readKey(in io.Reader, choices string) (byte, error) {
	const ctrlC, ctrlD = 3, 4
	for typed := make([]byte, 1); ; {
		if _, err := in.Read(typed); errors.Is(err, io.EOF) || typed[0] == ctrlC || typed[0] == ctrlD {
			return Quit, nil
		} else if err != nil {
			return Quit, err
		}
		if key := byte(unicode.ToLower(rune(typed[0]))); strings.Contains(choices, "["+string(key)+"]") {
			return key, nil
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
