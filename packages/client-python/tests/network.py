import httpx


class Lossy(httpx.HTTPTransport):
    """Loses the first requests to a route, or only their replies."""

    def __init__(self, route: str, *, times: int, delivered: bool) -> None:
        super().__init__(verify=False)
        self.route, self.times, self.delivered = route, times, delivered

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if not request.url.path.endswith(self.route) or self.times == 0:
            return super().handle_request(request)
        self.times -= 1
        if self.delivered:
            super().handle_request(request).read()
        raise httpx.ReadError("lost")


def losing(route: str, *, times: int = 1, delivered: bool = True) -> httpx.Client:
    return httpx.Client(transport=Lossy(route, times=times, delivered=delivered))
