# Wrong: QUIT is what nginx drains on, and an image built on nginx's inherits it. This server does not.
FROM stopdrill-example:exec
STOPSIGNAL SIGQUIT
