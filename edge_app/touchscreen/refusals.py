"""Errors as the screen gets them: plain sentences, and never a validator's own words."""

import re

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from edge_app.errors import ChoiceNeeded, UserError
from edge_app.label.wording import WORDING
from edge_app.messages.message import Message, id_of
from edge_app.records.database import StorageError
from edge_app.station.channel import NotRunning

ERRORS = (UserError, HTTPException, ValidationError, RequestValidationError)
# By pydantic's type of error. None quotes the input, which may be a PIN.
INVALID = {
    "missing": "A value is needed",
    "string_too_short": "A value is needed",
    "too_short": "At least {min_length} must be given",
    "too_long": "At most {max_length} may be given",
    "string_too_long": "It may have {max_length} characters at most",
    "string_pattern_mismatch": "Use only letters, digits, _ and -, and at most 64 of them",
    "greater_than": "It must be more than {gt}",
    "greater_than_equal": "It must be at least {ge}",
    "less_than": "It must be less than {lt}",
    "less_than_equal": "It must be at most {le}",
    "int_parsing": "It must be a whole number",
    "int_from_float": "It must be a whole number",
    "float_parsing": "It must be a number",
    "decimal_parsing": "It must be a number",
    "literal_error": "It must be one of {expected}",
    "enum": "It must be one of {expected}",
    "extra_forbidden": "There is no such setting",
}
OTHERWISE = "That is not a valid value"


def refused(status: int, detail: str, **more: object) -> JSONResponse:
    return JSONResponse({"detail": WORDING.get()(detail), **more}, status)


async def refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ValidationError | RequestValidationError):
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"] if part not in ("body", "query"))
        why = _why(fault)
        return refused(422, Message("{}: {}", place, why) if place else why, why=WORDING.get()(why))
    if isinstance(error, HTTPException):
        return refused(error.status_code, error.detail)
    if isinstance(error, NotRunning):
        return refused(503, "The station does not answer")
    if isinstance(error, ChoiceNeeded):
        return refused(409, str(error), choices=error.choices)
    return refused(503 if isinstance(error, StorageError) else 409, str(error))


def _why(fault: ErrorDetails) -> str:
    context = fault.get("ctx", {})
    if fault["type"] == "value_error":  # Raised by our own validators, in our own words.
        return str(context["error"])
    template = INVALID.get(fault["type"], OTHERWISE)
    return Message(id_of(template), *(context[name] for name in re.findall(r"{(\w+)}", template)))
