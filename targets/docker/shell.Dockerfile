# Wrong: shell form runs `/bin/sh -c`. Debian's dash stays as PID 1, and passes no signal on.
FROM stopdrill-example:base
CMD stopdrill-target drain
