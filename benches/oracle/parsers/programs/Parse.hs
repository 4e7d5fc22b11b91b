-- GHC's parsed module without positions, and the options in its pragmas. No import is looked for.
{-# LANGUAGE ScopedTypeVariables #-}

import Control.Exception (SomeException, evaluate, handle)
import Control.Monad (forM_)
import Data.ByteString (ByteString)
import Data.Data (Data, cast, gmapQ, showConstr, toConstr)
import GHC (ModuleName, getSessionDynFlags, moduleNameString, runGhc)
import GHC.Data.Bag (isEmptyBag)
import GHC.Data.FastString (FastString, mkFastString)
import GHC.Data.StringBuffer (hGetStringBuffer)
import GHC.Driver.Session (DynFlags, parseDynamicFilePragma)
import GHC.Fingerprint (fingerprintString)
import GHC.Parser (parseModule)
import GHC.Parser.Header (getOptions)
import GHC.Parser.Lexer (ParseResult (..), getErrorMessages, mkPState, unP)
import GHC.Types.Basic (SourceText)
import GHC.Types.Name (Name, OccName, getOccString, occNameString)
import GHC.Types.SrcLoc (LayoutInfo, SrcSpan, mkRealSrcLoc, noLoc, unLoc)
import System.IO (BufferMode (LineBuffering), hSetBuffering, stdout)
import System.Process (readProcess)

-- Packages often turn these on in their cabal file, which a lone module does not show.
usualExtensions :: [String]
usualExtensions =
  words
    "BangPatterns DataKinds DefaultSignatures DerivingVia ExistentialQuantification \
    \FlexibleContexts FunctionalDependencies GADTs ImportQualifiedPost InstanceSigs LambdaCase \
    \MultiWayIf NamedFieldPuns NumericUnderscores RankNTypes RecordWildCards ScopedTypeVariables \
    \StandaloneDeriving TupleSections TypeApplications TypeFamilies TypeOperators ViewPatterns"

plain :: Data node => node -> ShowS
plain node
  | Just (_ :: SrcSpan) <- cast node = id
  | Just (_ :: LayoutInfo) <- cast node = id
  | Just (_ :: SourceText) <- cast node = id
  | Just (text :: FastString) <- cast node = shows text
  | Just (bytes :: ByteString) <- cast node = shows bytes
  | Just (name :: OccName) <- cast node = shows (occNameString name)
  | Just (name :: Name) <- cast node = shows (getOccString name)
  | Just (name :: ModuleName) <- cast node = shows (moduleNameString name)
  | otherwise = showParen True (showString (showConstr (toConstr node)) . foldr (.) id (gmapQ plain node))

digest :: DynFlags -> FilePath -> IO String
digest defaults path = handle (\(_ :: SomeException) -> pure "!") $ do
  text <- hGetStringBuffer path
  let pragmas = getOptions defaults text path
  (flags, _, _) <- parseDynamicFilePragma defaults (map (noLoc . ("-X" ++)) usualExtensions ++ pragmas)
  case unP parseModule (mkPState flags text (mkRealSrcLoc (mkFastString path) 1 1)) of
    POk state tree
      | isEmptyBag (getErrorMessages state flags) ->
          show <$> evaluate (fingerprintString (plain (map unLoc pragmas, tree) ""))
    _ -> pure "!"

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  [library] <- lines <$> readProcess "ghc-9.0.2" ["--print-libdir"] ""
  defaults <- runGhc (Just library) getSessionDynFlags
  paths <- lines <$> getContents
  forM_ paths (\path -> digest defaults path >>= putStrLn)
