"""A single-stroke lower-case alphabet for synthetic handwriting.

Points are `x,y` with the baseline at 0, the middle zone's top at 1, ascenders at 2 and descenders at -1. A smooth
curve runs through the points; `|` is a sharp turn, and `/` lifts the pen before a dot or a bar.
"""

import numpy as np

from inkstand.drivers.page import Points

BOWL = ".72,.85 .4,1 .08,.7 0,.3 .22,0 .55,.25 .75,.9"
OUTLINES = {
    "a": f"{BOWL} | .74,.3 .9,0",
    "b": "0,2 0,0 | .08,.6 .42,.98 .75,.6 .55,.1 .05,.05",
    "c": ".68,.85 .4,1 .05,.65 .05,.25 .35,0 .72,.18",
    "d": f"{BOWL} | .78,2 | .76,.3 .9,0",
    "e": ".05,.42 .5,.55 .66,.82 .38,1 .04,.6 .1,.15 .4,0 .74,.18",
    "f": ".7,1.85 .45,2 .22,1.6 .2,0 / -.05,1 .6,1.02",
    "g": f"{BOWL} | .74,-.5 .42,-1 .05,-.7",
    "h": "0,2 0,0 | .1,.6 .45,1 .7,.7 .74,0",
    "i": "0,1 0,.25 .15,0 / .02,1.45 .04,1.5",
    "j": ".4,1 .4,-.55 .2,-1 -.1,-.75 / .4,1.45 .42,1.5",
    "k": "0,2 0,0 | .02,.45 .62,1.05 | .15,.55 | .72,0",
    "l": "0,2 0,.3 .18,0",
    "m": "0,1 0,0 | .08,.6 .35,1 .56,.7 .58,0 | .66,.6 .93,1 1.14,.7 1.18,0",
    "n": "0,1 0,0 | .1,.6 .45,1 .7,.7 .74,0",
    "o": ".45,1 .08,.75 .03,.28 .35,0 .7,.25 .72,.75 .42,1",
    "p": "0,1 0,-1 | .03,.55 .42,1 .75,.6 .55,.1 .05,.08",
    "q": f"{BOWL} | .73,-1 | .98,-.7",
    "r": "0,1 0,0 | .08,.6 .35,.97 .62,.9",
    "s": ".6,.88 .3,1 .05,.76 .32,.5 .6,.25 .32,0 0,.12",
    "t": ".22,1.7 .22,.3 .36,0 .56,.1 / -.08,1.02 .58,1.05",
    "u": "0,1 .02,.3 .27,0 .6,.35 .7,1 | .7,.3 .85,0",
    "v": "0,1 .36,0 | .74,1",
    "w": "0,1 .26,0 | .55,.8 | .84,0 | 1.12,1",
    "x": "0,1 .7,0 / .7,1 0,0",
    "y": "0,1 .03,.3 .27,.02 .6,.35 .7,1 | .69,-.5 .4,-1 .03,-.7",
    "z": "0,1 .68,1 | 0,0 | .72,0",
}


def strokes_of(letter: str) -> list[list[Points]]:
    """Each pen stroke as its smooth pieces, each of which starts where the last one ended."""
    strokes = []
    for stroke in OUTLINES[letter].split("/"):
        pieces: list[Points] = []
        for piece in stroke.split("|"):
            points = np.array([point.split(",") for point in piece.split()], float)
            pieces.append(np.vstack([pieces[-1][-1], points]) if pieces else points)
        strokes.append(pieces)
    return strokes
