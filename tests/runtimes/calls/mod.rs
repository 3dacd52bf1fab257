//! Call trees and GC causes.
