#!/bin/sh
# There was no such hook before `dojo hooks install`.
