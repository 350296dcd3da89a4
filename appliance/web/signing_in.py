"""Signing in and out, and the one-time links that set a password."""

import re

from flask import Blueprint, Flask, abort, current_app, redirect, render_template, request, session, url_for
from flask_login import current_user, logout_user
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug import Response

from inkstand.casework import cases
from inkstand.casework.auth import accounts, credentials
from inkstand.casework.storage import audit
from inkstand.casework.storage.errors import StoreError
from inkstand.web.access import allow, sign_in
from inkstand.web.context import go, store

# Wrong passwords: for one name, and from one address for all names.
FOR_A_NAME, FROM_AN_ADDRESS = "5 per 15 minutes", "50 per 15 minutes"
LOCAL_PATH = re.compile(r"/(?![/\\])[^\x00-\x20\x7f\\]*")
USED = "This link has been used or has run out. Ask an administrator for a new one."

blueprint = Blueprint("signing_in", __name__)


def throttle(app: Flask) -> None:
    app.extensions["throttle"] = MovingWindowRateLimiter(MemoryStorage())


def checked_password(name: str, password: str) -> accounts.Account | None:
    """A try counts from its start, so that many at once gain nothing. The right password clears the name's count."""
    counts = current_app.extensions["throttle"]
    by_name = parse(FOR_A_NAME), "name", accounts.sign_in_name(name)
    by_address = parse(FROM_AN_ADDRESS), "address", request.remote_addr or ""
    if not (counts.test(*by_address) and counts.hit(*by_name)):
        abort(429)
    if account := accounts.with_password(store(), name, password):
        counts.clear(*by_name)
    else:
        counts.hit(*by_address)
    return account


@blueprint.get("/sign-in")
@allow("anyone")
def form() -> str:
    return render_template("sign_in.html", set_up=accounts.has_administrator(store()))


@blueprint.post("/sign-in")
@allow("anyone")
def submit() -> Response | tuple[str, int]:
    if not (account := checked_password(request.form.get("name", ""), request.form.get("password", ""))):
        return render_template("sign_in.html", set_up=True, problem="The user name or the password is wrong."), 401
    sign_in(account)
    wanted = request.args.get("next", "/")
    if wanted == "/" or not LOCAL_PATH.fullmatch(wanted):
        wanted = url_for("case.listing" if account.may_act_as("examiner") else "box.start")
    return redirect(wanted, 303)


@blueprint.post("/sign-out")
@allow("technician")
def sign_out() -> Response:
    with store().transaction():
        credentials.revoke(store(), current_user.id)
        audit.record(store(), current_user.account.name, "signed out")
    logout_user()
    session.clear()
    return go(".form")


@blueprint.get("/welcome/<secret>")
@allow("anyone")
def welcome(secret: str) -> Response | str:
    if visitor := credentials.holder(store(), "visit", secret):
        sign_in(visitor)
        return go("case.view", case_id=cases.latest(store(), 1)[0].id)
    return render_template("welcome.html", account=_invited(secret))


@blueprint.post("/welcome/<secret>")
@allow("anyone")
def accept(secret: str) -> Response | tuple[str, int]:
    invited, given = _invited(secret), request.form
    try:
        with store().transaction():
            account = _invited(secret) or accounts.add(
                store(), given.get("name", ""), given.get("full_name", ""), "administrator", "the set-up link"
            )
            accounts.set_password(store(), account, new_password(), account.name)
            credentials.revoke(store(), secret)
    except StoreError as error:
        return render_template("welcome.html", account=invited, problem=str(error)), 400
    sign_in(account)
    return go("overview.home")


def new_password() -> str:
    if (password := request.form.get("password", "")) != request.form.get("again"):
        raise StoreError("The two new passwords differ.")
    return password


def _invited(secret: str) -> accounts.Account | None:
    """None for the link that makes the first administrator."""
    if credentials.is_live(store(), "set-up", secret) and not accounts.has_administrator(store()):
        return None
    return credentials.holder(store(), "invitation", secret) or abort(404, USED)
