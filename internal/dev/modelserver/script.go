package modelserver

// A Script plays the model. It is not given side calls, which offer no tools.
type Script func(Request) Reply

// A Reply is one turn of the model: a message, a tool call or a refusal.
type Reply struct {
	Text   string // the message, or the words of a refusal
	Status int    // an HTTP status to refuse with; zero answers
	Cut    bool   // the connection is lost before the reply's last two events

	call func(toolbox) toolCall
}

// Args are the arguments of a tool.
type Args map[string]any

type toolCall struct {
	name string
	args Args
	raw  string // the input of a tool that takes text and not JSON
}

// A toolbox knows what one program calls the tools that all of them have.
type toolbox interface {
	write(path, text string) toolCall
	shell(command string) toolCall
}

// Say ends the agent's turn with a message.
func Say(text string) Reply { return Reply{Text: text} }

// Fail refuses the request with an HTTP status. Its words are neutral, so that
// a test passes only if the status itself was understood.
func Fail(status int) Reply { return Reply{Status: status, Text: "refused by the script"} }

// Write creates a new file with the program's own file tool. Use an absolute
// path: not every program takes a relative one.
func Write(path, text string) Reply {
	return Reply{call: func(t toolbox) toolCall { return t.write(path, text) }}
}

// Shell runs a command with the program's own shell tool.
func Shell(command string) Reply {
	return Reply{call: func(t toolbox) toolCall { return t.shell(command) }}
}

// Call calls any tool by the name that the program gives it, offered or not.
func Call(tool string, args Args) Reply {
	return Reply{call: func(toolbox) toolCall { return toolCall{name: tool, args: args} }}
}

// Steps plays the replies in order, moving on with each tool result, and then
// repeats the last. Each conversation starts from the first.
func Steps(replies ...Reply) Script {
	return func(req Request) Reply { return replies[min(len(req.Results), len(replies)-1)] }
}
