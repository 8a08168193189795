package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"gitmem/internal/textutil"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLine leaves room for the largest lesson with every character escaped.
const maxLine = 16 << 20

// lines carries one JSON-RPC message, or one batch, a line. It stands in for the
// SDK's stdio transport, which ends the server at a line that is not JSON and,
// when input ends, drops the requests that it has read: one may hold a lesson.
type lines struct {
	in    *bufio.Reader
	queue []jsonrpc.Message // the rest of a batch

	mu         sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]bool
	batches    map[jsonrpc.ID]*batch
	answered   chan struct{}
}

func newLines(in io.Reader, out io.Writer) *lines {
	return &lines{in: bufio.NewReader(in), out: out, unanswered: map[jsonrpc.ID]bool{}, batches: map[jsonrpc.ID]*batch{}, answered: make(chan struct{}, 1)}
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) { return l, nil }
func (l *lines) SessionID() string                               { return "" }
func (l *lines) Close() error                                    { return nil }

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	for {
		if len(l.queue) > 0 {
			message := l.queue[0]
			l.queue = l.queue[1:]
			l.track(message)
			return message, nil
		}
		line, tooLong, err := l.readLine()
		if len(line) == 0 && !tooLong {
			if err != nil {
				l.awaitAnswers()
				return nil, err
			}
			continue
		}
		var parts []json.RawMessage
		if bytes.HasPrefix(line, []byte("[")) && json.Unmarshal(line, &parts) == nil && len(parts) > 0 {
			if err := l.queueBatch(parts); err != nil {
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
		if err := l.send(errorLine(jsonrpc.CodeParseError, problem)); err != nil {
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
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(textutil.BOM))), tooLong, err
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
	if response, ok := message.(*jsonrpc.Response); ok {
		line = l.gather(response.ID, line)
	}
	if line == nil {
		return nil
	}
	return l.send(line)
}

func errorLine(code int, problem string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, problem)
}

// A batch is a list of requests, which protocol version 2025-03-26 allows. Its
// answers go back as one list.
type batch struct {
	waiting int
	answers [][]byte
}

func (b *batch) line() []byte { return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(","))) }

func (l *lines) queueBatch(parts []json.RawMessage) error {
	b := &batch{}
	l.mu.Lock()
	for _, part := range parts {
		message, err := jsonrpc.DecodeMessage(part)
		request, _ := message.(*jsonrpc.Request)
		isCall := request != nil && request.IsCall()
		if err != nil || isCall && (l.batches[request.ID] != nil || l.unanswered[request.ID]) {
			b.answers = append(b.answers, errorLine(jsonrpc.CodeInvalidRequest, "each part of a batch must be a JSON-RPC 2.0 message with an id of its own"))
			continue
		}
		if isCall {
			l.batches[request.ID] = b
			b.waiting++
		}
		l.queue = append(l.queue, message)
	}
	l.mu.Unlock()
	if b.waiting == 0 && len(b.answers) > 0 {
		return l.send(b.line())
	}
	return nil
}

// gather returns the line to send for an answer: itself, its whole batch, or nil
// while the batch waits for others.
func (l *lines) gather(id jsonrpc.ID, answer []byte) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.batches[id]
	if b == nil {
		return answer
	}
	delete(l.batches, id)
	b.answers = append(b.answers, answer)
	b.waiting--
	if b.waiting > 0 {
		return nil
	}
	return b.line()
}

func (l *lines) send(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}
