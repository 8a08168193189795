package mcp

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLine leaves room for the largest lesson with every character escaped.
const maxLine = 16 << 20

// lines carries one JSON-RPC message a line. It stands in for the SDK's stdio
// transport, which ends the server at a line that is not JSON and, when input
// ends, drops the requests that it has read: one of them may hold a lesson.
type lines struct {
	in *bufio.Reader

	mu         sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]bool
	answered   chan struct{}
}

func newLines(in io.Reader, out io.Writer) *lines {
	return &lines{in: bufio.NewReader(in), out: out, unanswered: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) { return l, nil }
func (l *lines) SessionID() string                               { return "" }
func (l *lines) Close() error                                    { return nil }

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, tooLong, err := l.readLine()
		if len(line) == 0 && !tooLong {
			if err != nil {
				l.awaitAnswers()
				return nil, err
			}
			continue
		}
		message, err := jsonrpc.DecodeMessage(line)
		if err == nil {
			l.track(message)
			return message, nil
		}
		problem := "each line must be one JSON-RPC 2.0 message"
		if tooLong {
			problem = fmt.Sprintf("the message is over the limit of %d MiB", maxLine>>20)
		}
		if err := l.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, jsonrpc.CodeParseError, problem)); err != nil {
			return nil, err
		}
	}
}

func (l *lines) readLine() (line []byte, tooLong bool, err error) {
	for more := true; more; {
		var part []byte
		part, more, err = l.in.ReadLine()
		line = append(line, part...)
		if tooLong || len(line) > maxLine {
			line, tooLong = line[:0], true
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), tooLong, err
}

func (l *lines) track(message jsonrpc.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch message := message.(type) {
	case *jsonrpc.Request:
		// A subscription is answered only when it ends.
		if message.IsCall() && message.Method != "subscriptions/listen" {
			l.unanswered[message.ID] = true
		}
	case *jsonrpc.Response:
		delete(l.unanswered, message.ID)
		select {
		case l.answered <- struct{}{}:
		default:
		}
	}
}

func (l *lines) awaitAnswers() {
	deadline := time.After(callTimeout)
	for {
		l.mu.Lock()
		left := len(l.unanswered)
		l.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-l.answered:
		case <-deadline:
			return
		}
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	if _, isAnswer := message.(*jsonrpc.Response); isAnswer {
		defer l.track(message)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return l.send(line)
}

func (l *lines) send(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}
