package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gitmem/internal/textutil"
)

// maxLine is the limit in bytes of one message. It has room for the largest lesson with every character
// escaped.
const maxLine = 16 << 20

// A transport is the SDK's [sdk.IOTransport] with two changes. A bad line gets an error, where the SDK
// would end the server. And when input ends, the calls that were read are finished: one may hold a lesson.
type transport struct {
	sdk.Connection
	in  io.Reader
	out *lockedWriter

	calls      sync.Map // the ids of the calls that have no answer yet
	unanswered sync.WaitGroup
}

func (t *transport) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	fromClient, toSDK := io.Pipe()
	t.Connection, err = (&sdk.IOTransport{Reader: fromClient, Writer: t.out, MaxLineLength: -1}).Connect(ctx)
	go t.forward(toSDK)
	return t, err
}

// forward passes on the lines that are JSON, and refuses the others.
func (t *transport) forward(toSDK io.WriteCloser) {
	defer toSDK.Close()
	in := bufio.NewReader(t.in)
	for {
		line, size, err := textutil.ReadLine(in, maxLine)
		switch {
		case size > maxLine:
			t.refuse(jsonrpc.CodeParseError, fmt.Sprintf("the message is over the limit of %d MiB", maxLine>>20))
		case json.Valid(line):
			for _, message := range separate(line) {
				fmt.Fprintf(toSDK, "%s\n", message)
			}
		case len(line) > 0:
			t.refuse(jsonrpc.CodeParseError, "each line must be one JSON-RPC 2.0 message")
		}
		if err != nil {
			return
		}
	}
}

// separate takes all but the calls out of a batch, since the SDK answers a batch only if it has nothing else.
func separate(line json.RawMessage) (lines []json.RawMessage) {
	var parts, calls []json.RawMessage
	if json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
		return append(lines, line)
	}
	for _, part := range parts {
		if message, _ := jsonrpc.DecodeMessage(part); asCall(message) != nil {
			calls = append(calls, part)
		} else {
			lines = append(lines, part)
		}
	}
	if batch, err := json.Marshal(calls); err == nil && len(calls) > 0 {
		lines = append(lines, batch)
	}
	return lines
}

// asCall returns a message that is owed an answer, or nil. A subscription is answered only when it ends.
func asCall(message jsonrpc.Message) *jsonrpc.Request {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		return request
	}
	return nil
}

func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	for err != nil && !errors.Is(err, io.EOF) && ctx.Err() == nil {
		t.refuse(jsonrpc.CodeInvalidRequest, "each message must be JSON-RPC 2.0, and each call have an id of its own")
		message, err = t.Connection.Read(ctx)
	}
	if err != nil {
		waiting, stop := context.WithTimeout(ctx, callTimeout)
		go func() { t.unanswered.Wait(); stop() }()
		<-waiting.Done()
	} else if call := asCall(message); call != nil {
		if _, repeated := t.calls.LoadOrStore(call.ID, true); !repeated {
			t.unanswered.Add(1)
		}
	}
	return message, err
}

func (t *transport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		if _, awaited := t.calls.LoadAndDelete(response.ID); awaited {
			defer t.unanswered.Done()
		}
	}
	return t.Connection.Write(ctx, message)
}

func (t *transport) refuse(code int, problem string) {
	fmt.Fprintf(t.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, problem)
}

// A lockedWriter keeps refusals and the SDK's answers from running into each other.
type lockedWriter struct {
	io.Writer
	mu sync.Mutex
}

func (w *lockedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Writer.Write(line)
}

func (w *lockedWriter) Close() error { return nil }
