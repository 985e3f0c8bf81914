package tokenizer

import "syscall/js"

// toNFC uses the browser's Unicode tables, which keeps 70 kB of them out of the download.
func toNFC(text string) string {
	return js.Global().Get("String").Get("prototype").Get("normalize").Call("call", text, "NFC").String()
}
