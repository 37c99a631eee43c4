//go:build amd64 || arm64

// func growStack()
TEXT ·growStack(SB), 0, $12000000-0
	RET
