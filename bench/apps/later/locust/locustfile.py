"""Idle users and a fixed set of results, so that no request is sent and the figures stand still."""
import locust.stats
from locust import User, constant, events, task

# The 90th percentile is left out of the table and the report, where a release lets one choose.
if hasattr(locust.stats, "PERCENTILES_TO_STATISTICS"):
    import locust.html

    locust.stats.PERCENTILES_TO_STATISTICS = [0.95, 0.99]
    locust.stats.PERCENTILES_TO_REPORT = [0.5, 0.95, 0.99]
    locust.html.PERCENTILES_FOR_HTML_REPORT = [0.5, 0.95, 0.99]

# Method, name, requests, quickest time, step between times, size, failures, error.
RESULTS = [
    ("GET", "/account", 140, 30, 1, 2100, 3, "401 Unauthorized"),
    ("POST", "/basket", 210, 45, 2, 640, 19, "409 Conflict"),
    ("GET", "/catalogue", 480, 20, 1, 18400, 0, None),
    ("POST", "/checkout", 90, 700, 9, 910, 8, "502 Bad Gateway"),
    ("GET", "/orders", 60, 110, 4, 52300, 0, None),
    ("GET", "/search", 330, 80, 3, 7600, 5, "504 Gateway Timeout"),
]
EXCEPTIONS = [("KeyError: 'basket_id'", 7), ("ValueError: no price on the page", 2)]


class Shopper(User):
    wait_time = constant(3600)

    @task(7)
    def browse(self):
        pass

    @task(2)
    def search(self):
        pass

    @task(1)
    def buy(self):
        pass


@events.test_start.add_listener
def add_results(environment, **_):
    for method, name, requests, quickest, step, size, failures, error in RESULTS:
        for index in range(requests):
            environment.stats.log_request(method, name, quickest + index * step, size)
        for _ in range(failures):
            environment.stats.log_error(method, name, error)
    for message, count in EXCEPTIONS:
        for _ in range(count):
            environment.runner.log_exception("local", message, "In the shop's scenario: " + message)
