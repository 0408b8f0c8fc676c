import time


def app(environ, start_response):
    time.sleep(0.3 if environ["PATH_INFO"] == "/slow" else 0)
    start_response("200 OK", [("Content-Length", "5")])
    return [b"done\n"]
