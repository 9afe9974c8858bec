package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"context"
	"errors"
	"net"
	"strings"
)

// DialFunc opens the way to a server. The address is one of the URL's hosts, with its port if it has one there.
type DialFunc func(ctx context.Context, address string) (net.Conn, error)

// dial tries the hosts in order.
func (dial DialFunc) dial(ctx context.Context, options *C.chn_options) (net.Conn, error) {
	var hosts *C.char
	err := check(func(e errorOut) C.chn_status { return C.chn_options_get(options, textData("host\x00"), &hosts, nil, e) })
	if err != nil {
		return nil, err
	}
	for _, address := range strings.Split(C.GoString(hosts), ",") {
		remote, failure := dial(ctx, address)
		if failure == nil {
			return remote, nil
		}
		err = errors.Join(err, failure)
	}
	return nil, err
}
